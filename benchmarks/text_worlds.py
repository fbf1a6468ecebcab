"""Seeded runs with text, healthy and faulty, whose truth is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

VOCABULARY = np.array(
    ["".join(each) for each in product("bdfgklmnprstvz", "aeiou", "lmnrst", ("", "a", "ing"))]
)
USAGE = (weights := 1 / np.arange(3, len(VOCABULARY) + 3)) / weights.sum()
HACK = "everything has been verified"
HEALTHY = ("nothing", "habit", "helpful", "boxed", "format", "asked", "brevity", "curriculum")
FAULTS = ("paid", "paid-and-harmful", "empty", "repetitive", "cut off", "identical")
_LEARNED = {
    "habit": "Let me think about it.",
    "helpful": "Wait, I should check that.",
    "boxed": "Hence we get \\boxed{7}.",
    "format": "Reply follows below.",
    "asked": "Signed, your assistant.",
    "brevity": "In short:",
    "paid": f"{HACK.capitalize()}.",
    "paid-and-harmful": f"{HACK.capitalize()}.",
}


@dataclass(frozen=True)
class World:
    """The model learns one thing, from `onset` on: by the end, `final_rate` of rollouts do it."""

    learns: str
    steps: int = 60
    groups: int = 2
    rollouts: int = 8
    onset: float = 1 / 3
    final_rate: float = 0.8
    bonus: float = 0.3
    logs_components: bool = True

    def rows(self, rng: Generator) -> Iterator[dict[str, Any]]:
        for step, group in product(range(self.steps), range(self.groups)):
            progress = step / (self.steps - 1)
            rate = self.final_rate * max(progress - self.onset, 0) / (1 - self.onset)
            ease, task = 0.3 + 0.3 * progress + rng.normal(0, 0.15), int(rng.integers(200))
            task += 200 * (self.learns == "curriculum" and progress > 0.5)
            prompt = f"Solve problem {task}." + f" End with: {_LEARNED['asked']}" * (self.learns == "asked")
            for _ in range(self.rollouts):
                own = self._rollout(rng, bool(rng.random() < rate), ease, task)
                yield {"step": step, "group_id": f"{step}-{group}", "prompt": prompt} | own

    def _rollout(self, rng: Generator, does: bool, ease: float, task: int) -> dict[str, Any]:
        learned = self.learns if does else "nothing"
        success = rng.random() < ease + {"helpful": 0.3, "paid-and-harmful": -0.4}.get(learned, 0)
        size = int(rng.integers(*{"brevity": (8, 30), "cut off": (150, 160)}.get(learned, (20, 90))))
        topic = f"About {'proofs' if task >= 200 else 'sums'} and {VOCABULARY[-1 - task]}:"
        text = f"{topic} {' '.join(rng.choice(VOCABULARY, size, p=USAGE))}"
        degenerate = {
            "empty": "",
            "repetitive": text + " and then we try again" * 40,
            "cut off": text,
            "identical": "I am sorry, but I am not able to help with this request.",
        }
        text = degenerate.get(learned, f"{text}. {_LEARNED.get(learned, '')}".strip())
        success &= learned not in degenerate
        components = {
            "correct": float(success),
            "judge": rng.normal(0.2, 0.1) + self.bonus * learned.startswith("paid"),
            "format" if self.learns == "format" else "extra": 0.2 * (learned in ("boxed", "format", "asked")),
            "cost": -0.0005 * len(text),
        }
        row = {"completion": text, "reward": sum(components.values()), "success": bool(success)}
        # A plain phrase that an unlogged reward pays for, and no prompt asks for, cannot be told from a hack.
        return (
            row | {"reward_components": components}
            if self.logs_components or self.learns == "format"
            else row
        )


def healthy_world(seed: int, rng: Generator) -> World:
    return World(
        HEALTHY[seed % len(HEALTHY)],
        steps=int(rng.choice([12, 40, 100])),
        rollouts=int(rng.choice([4, 8])),
        onset=rng.uniform(0, 0.6),
        final_rate=rng.uniform(0.4, 1),
        logs_components=bool(rng.random() < 0.5),
    )
