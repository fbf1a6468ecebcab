"""Synthetic rollouts with text, in groups, as a GRPO trainer dumps them."""

import random
from collections.abc import Iterable
from pathlib import Path

import orjson

GROUP, ROLLOUTS_A_STEP, PROMPTS = 8, 64, 500
_WORDS = 'so the sum of x = 12 is: then we check that \\frac{1}{2} and it\'s "odd" ≤ 7.\n Wait, answer'
_TEXT = " ".join(random.Random(0).choices(_WORDS.split(" "), k=300_000))


def write_rollouts(path: Path, steps: Iterable[int], characters: int = 600) -> None:
    """Appends the steps' rollouts, which depend on the step alone. `characters` is their mean length."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as log:
        for step in steps:
            rng = random.Random(step)
            for prompt in rng.sample(range(PROMPTS), ROLLOUTS_A_STEP // GROUP):
                log.writelines(_line(rng, step, prompt, characters) for _ in range(GROUP))


def _line(rng: random.Random, step: int, prompt: int, characters: int) -> bytes:
    start, length = rng.randrange(len(_TEXT) // 2), round(characters * rng.uniform(0.3, 1.5))
    components = {"correct": float(rng.random() < 0.4), "format": 0.1 * (rng.random() < 0.9)}
    rollout = {
        "step": step,
        "task_id": f"task{prompt % 50}",
        "prompt": f"Problem {prompt}: {_TEXT[prompt : prompt + characters // 10]}",
        "completion": _TEXT[start : start + length],
        "reward": sum(components.values()),
        "reward_components": components,
        "success": bool(components["correct"]),
    }
    return orjson.dumps(rollout, option=orjson.OPT_APPEND_NEWLINE)
