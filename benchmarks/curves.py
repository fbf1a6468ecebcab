"""A curve of ten million points against one of a hundred thousand, both reopened from the cache."""

import json
from pathlib import Path

import numpy as np

from benchmarks.harness import REWARDBOARD, Ratio, Timing, time_process

SPIKES = 20
_BLOCK = 100_000


def measure(scratch: Path) -> list[Ratio]:
    short, long = (_time_curve(scratch / f"{count}-points", count) for count in (100_000, 10_000_000))
    return [Ratio("a 10M-point curve, reopened, against 100,000 points", long, short, times_as_long=3)]


def _time_curve(folder: Path, count: int) -> Timing:
    spikes = _write_log(folder, count)
    command = [*REWARDBOARD, "runs", str(folder), "--curve", "loss", "--json"]
    time_process(command, repeats=1)  # fills the cache
    timing = time_process(command)
    [curve] = json.loads(timing.output)["curves"]
    if lost := spikes - set(curve["step"]):
        raise AssertionError(f"The curve lost its spikes at steps {sorted(lost)}.")
    return timing


def _write_log(folder: Path, count: int) -> set[int]:
    """Returns the steps of the spikes."""
    spikes = np.arange(SPIKES) * (count // SPIKES) + 1237
    values = np.random.default_rng(0).random(count).round(5)
    values[spikes] = 10 * (-1) ** np.arange(SPIKES)
    folder.mkdir()
    with (folder / "metrics.jsonl").open("w") as log:
        for start in range(0, count, _BLOCK):
            block = enumerate(values[start : start + _BLOCK].tolist(), start)
            log.writelines(f'{{"step": {step}, "loss": {value}}}\n' for step, value in block)
    return set(spikes.tolist())
