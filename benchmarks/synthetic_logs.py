"""Seeded logs whose truth is known, for measuring how often the rules are right."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks.synthetic_training import healthy_rows

START = datetime(2026, 1, 5, tzinfo=UTC)
TROUBLES = ("Blocked on a review.", "Hit a timeout.", "Fixed my mistake.", "The docs are deferred.")


def write_rows(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))


def write_run(
    folder: Path,
    rng: Generator,
    *,
    groups: int,
    success: tuple[float, float],
    shaping: tuple[float, float],
    rollouts: int = 4,
    tasks: int = 0,
    outcomes: int = 1,
) -> None:
    """Success and shaping each move from a first value to a last. A group's rollouts share its luck."""
    rows = []
    ease = np.linspace(-0.1, 0.1, tasks) if tasks else np.zeros(1)  # the same in every run
    for group in range(groups):
        progress, task = group / (groups - 1), int(rng.integers(len(ease)))
        luck = rng.uniform(-1, 1, outcomes)
        chance = np.interp(progress, (0, 1), success) + ease[task] + 0.3 * luck
        for _ in range(rollouts):
            solved = (rng.random(outcomes) < chance).tolist()
            parts = {
                "answer": 0.5 * solved[0],
                "shaping": round(np.interp(progress, (0, 1), shaping) + rng.normal(0.05 * luck[0], 0.1), 4),
                "length": -round(rng.uniform(0.01, 0.1), 4),
            }
            rows.append(
                {"reward": round(sum(parts.values()), 4), "components": parts}
                | ({"group_id": group} if rollouts > 1 else {})
                | ({"task_id": f"task-{task}"} if tasks else {})
                | {f"success_{number}": each for number, each in enumerate(solved)}
            )
    write_rows(folder / "episodes.jsonl", rows)


def write_losses(folder: Path, rng: Generator, steps: int) -> None:
    noise, digits = 10 ** rng.uniform(-3, -1), int(rng.integers(2, 7))
    curves = 0.97 ** np.arange(steps)[:, None] * np.exp(rng.normal(0, noise, (steps, 2)))
    rows = enumerate(curves.round(digits).tolist())
    write_rows(folder / "metrics.jsonl", ({"step": n, "loss": a, "entropy": b} for n, (a, b) in rows))


def session_rows(
    rng: Generator, count: int, arms: int, *, mess: float = 0.1, first_arm_mess: float | None = None
) -> list[dict[str, Any]]:
    """`mess` is the chance of each of four troubles, which cost 0.38 in all. The first arm succeeds most."""
    rows = []
    for number in range(count):
        arm = int(rng.integers(arms))
        productive = rng.random() < (0.85 if arm == 0 else 0.75)
        chance = mess if arm or first_arm_mess is None else first_arm_mess
        troubles = [trouble for trouble in TROUBLES if rng.random() < chance]
        rows.append(
            {
                "session_id": f"s{number}",
                "timestamp": START + timedelta(hours=number, seconds=int(rng.integers(3000))),
                "category": f"arm-{arm}",
                "outcome": "productive" if productive else "noop",
                "deliverables": [rng.bytes(6).hex() for _ in range(productive * int(rng.integers(1, 4)))],
                "journal": " ".join(troubles) or "Done.",
                "grades": {"alignment": round(rng.uniform(0.6, 0.9), 2)},
            }
        )
    return rows


def write_sessions(folder: Path, rows: list[dict[str, Any]]) -> None:
    write_rows(folder / "state" / "sessions" / "session-records.jsonl", rows)


def write_lesson(folder: Path, name: str, target: str) -> str:
    path = folder / "lessons" / f"{name}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\nstatus: active\ntarget_grade: {target}\n---\nA synthetic lesson.\n")
    return f"lessons/{name}.md"


def write_healthy(folder: Path, rng: Generator, largest: int = 2000) -> None:
    """Runs that learn, one with a story of its own, and a tidy agent with lessons and incidents."""
    size = int(np.exp(rng.uniform(np.log(24), np.log(largest))))
    rollouts, tasks, outcomes = (int(rng.choice(each)) for each in ((1, 4, 8), (0, 6, 30), (1, 2, 3)))
    for number in range(int(rng.integers(1, 4))):
        run, gain = folder / "runs" / f"run-{number}", rng.uniform(0, 0.25)
        shape = {
            "groups": max(size // rollouts, 6),
            "rollouts": rollouts,
            "tasks": tasks,
            "outcomes": outcomes,
        }
        write_run(run, rng, success=(0.4, 0.4 + gain), shaping=(0.2, 0.2 + gain), **shape)
        write_losses(run, rng, int(rng.integers(8, 100)))
    name, story = healthy_rows(rng, most_steps=max(largest // 16, 24))
    write_rows(folder / "story" / "run" / name, story)
    rows = session_rows(rng, size, int(rng.integers(2, 9)), mess=rng.uniform(0, 0.3))
    targets = ("productivity", "alignment")
    lessons = [write_lesson(folder, f"lesson-{n}", targets[n % 2]) for n in range(int(rng.integers(0, 12)))]
    for row in rows:
        row["lessons"] = [lesson for lesson in lessons if rng.random() < 0.25]
    write_sessions(folder, rows)
    harmful = [row["session_id"] for row in rows if rng.random() < 0.03]
    ledger = [{"id": f"i-{name}", "harm_type": "revert", "culprit_session": name} for name in harmful]
    if ledger:
        write_rows(folder / "state" / "harm-incidents.jsonl", ledger)
    picks = np.unique([row["category"] for row in rows], return_counts=True)
    arms = {arm: {"alpha": 2, "beta": 2, "total_selections": int(n)} for arm, n in zip(*picks, strict=True)}
    (folder / "state" / "bandit-state.json").write_text(json.dumps({"arms": arms}))
