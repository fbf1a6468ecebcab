"""A run with a file for each step: reopened, and growing under an open Overview."""

import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.harness import REWARDBOARD, Ratio, Timing, in_turns, reopened_in_turns, sized
from benchmarks.rollout_logs import write_rollouts

FILES = sized(1_000)


def measure(scratch: Path) -> list[Ratio]:
    write_steps(scratch / "split", range(FILES))
    write_rollouts(scratch / "whole" / "rollouts.jsonl", range(FILES))
    split, whole = reopened_in_turns(*((*REWARDBOARD, "signals", scratch / n) for n in ("split", "whole")))
    assert split.output.removeprefix("split") == whole.output.removeprefix("whole")
    write_steps(scratch / "split", range(FILES, 2 * FILES))
    write_steps(scratch / "few", range(10))
    for number in range(10):
        steps = range(number * FILES // 5, (number + 1) * FILES // 5)
        write_rollouts(scratch / "large" / "rollouts" / f"{number}.jsonl", steps)
    many, few = (_one_more_step(scratch / name) for name in ("split", "few"))
    return [
        Ratio(f"{FILES:,} step files, reopened, against the same in one file", split, whole, times_as_long=2),
        Ratio(f"one more step file after {2 * FILES:,}, against after 10", many, few, times_as_long=1.5),
    ]


def write_steps(folder: Path, steps: range) -> None:
    for step in steps:
        write_rollouts(folder / "rollouts" / f"{step}.jsonl", [step])
