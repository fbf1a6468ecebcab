"""Small training logs, written where a test asks."""

import json

import numpy as np


def write_run(folder, rows, name="metrics.jsonl"):
    """Appends the rows to a log in the folder, and returns the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / name).open("a") as log:
        log.writelines(json.dumps(row) + "\n" for row in rows)
    return folder


def write_episodes(folder, rows):
    return write_run(folder, rows, "episodes.jsonl")


def steps(values, first=0):
    return [{"step": step, "reward": float(value)} for step, value in enumerate(values, first)]


def write_seeds(folder, method, level, seeds=5):
    """Runs that climb to about `level`."""
    for seed in range(seeds):
        rng = np.random.default_rng([seed, round(level * 100)])
        values = np.linspace(0, level + rng.normal(0, 0.05), 60) + rng.normal(0, 0.03, 60)
        write_run(folder / f"{method}-seed{seed}", steps(values))
