"""The catalogue of rollouts of 12 KB, from cold."""

import json
import sys
from pathlib import Path

from benchmarks.harness import REWARDBOARD, Ratio, in_turns, on_processor, sized
from benchmarks.rollout_logs import ROLLOUTS_A_STEP, write_rollouts

STEPS = sized(200_000 // ROLLOUTS_A_STEP)


def measure(scratch: Path) -> list[Ratio]:
    log = scratch / "run" / "rollouts.jsonl"
    write_rollouts(log, range(STEPS), characters=11_000)
    ways = {
        "ours": on_processor(*REWARDBOARD, "signals", log, "--json", cold=True),
        "bare": on_processor(sys.executable, Path(__file__).with_name("plain_duckdb.py"), log, "reward"),
    }
    ours, bare = in_turns(ways, rounds=1).values()
    count = json.loads(ours.output)["runs"][0]["episodes"]
    assert count == int(bare.output)
    size = log.stat().st_size / count / 1_000
    work = f"catalogue of {count:,} rollouts of {size:.0f} KB, cold, against a bare DuckDB scan"
    return [Ratio(work, ours, bare, times_as_long=2.5, max_megabytes=600)]
