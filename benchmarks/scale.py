"""Ten times the episodes, and ten times the runs, from cold."""

import json
from pathlib import Path

from benchmarks.episode_logs import write_episodes
from benchmarks.harness import REWARDBOARD, Ratio, Timing, empty_cache, sized, time_process

EPISODES, RUNS, EPISODES_A_RUN = sized(10**6), sized(100), 200


def measure(scratch: Path) -> list[Ratio]:
    small, large = (
        _catalogue(scratch / f"episodes-{count}", 1, count) for count in (EPISODES, 10 * EPISODES)
    )
    few, many = (_catalogue(scratch / f"runs-{runs}", runs, EPISODES_A_RUN) for runs in (RUNS, 10 * RUNS))
    return [
        Ratio(
            f"{10 * EPISODES:,} episodes, beside a tenth", large, small, times_as_long=12, max_megabytes=2_000
        ),
        Ratio(f"{10 * RUNS:,} runs, beside a tenth", many, few, times_as_long=12),
    ]


def _catalogue(folder: Path, runs: int, episodes: int) -> Timing:
    for run in range(runs):
        write_episodes(folder / f"run{run}" / "episodes.jsonl", episodes, seed=run)
    repeats = 1 if episodes > 10**6 or runs > 100 else 3  # the long ones even out their own noise
    timing = time_process((*REWARDBOARD, "signals", folder, "--json"), before=empty_cache, repeats=repeats)
    assert [run["episodes"] for run in json.loads(timing.output)["runs"]] == [episodes] * runs
    return timing
