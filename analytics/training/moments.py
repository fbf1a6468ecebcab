"""Counts, means and variances of a run's reward and outcomes: overall, over groups and per task.

DuckDB aggregates them. A small run is instead fetched once and aggregated in numpy, because there the
cost of starting each query is nearly all of the time, and a check of many runs starts thousands.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from analytics.stats.polylines import Floats, Indices

if TYPE_CHECKING:
    from analytics.store.episodes import EpisodeFilter, Episodes
    from analytics.training.run import Run

_SIGNALS_PER_QUERY = 200
_SMALL_RUN_VALUES = 100_000
_LARGEST = 1e140  # variances are of values held within this, since those of a diverged run overflow


@dataclass(frozen=True)
class Moments:
    """Size, mean and sample variance, of one sample or of one for each task."""

    count: Floats
    mean: Floats
    variance: Floats

    def at(self, rows: int | Indices) -> Moments:
        return Moments(self.count[rows], self.mean[rows], self.variance[rows])


@dataclass(frozen=True)
class Measure:
    """The reward or an outcome: over episodes, over independent units (groups, if any), and per task."""

    episodes: Moments
    units: Moments
    tasks: Moments


@dataclass(frozen=True)
class Aggregates:
    tasks: NDArray[Any]
    measures: list[Measure]  # the total, then each outcome
    signals: dict[str, float]  # unweighted, per episode that has a total, absence counting as 0


def aggregate(run: Run, episodes: Episodes, where: EpisodeFilter, *, grouped: bool) -> Aggregates:
    width = len(episodes.signals) + len(episodes.outcomes) + 4
    is_small = episodes.count * width <= _SMALL_RUN_VALUES and width <= _SIGNALS_PER_QUERY
    if is_small and not where.tasks and not where.has_steps:
        return _in_numpy(run, episodes, where, grouped)
    return _in_duckdb(run, episodes, where, grouped)


def _measured(episodes: Episodes) -> list[str]:
    return ["total", *(f"o{index}" for index in range(len(episodes.outcomes)))]


def _in_duckdb(run: Run, episodes: Episodes, where: EpisodeFilter, grouped: bool) -> Aggregates:
    rows, columns = f"({episodes.select(where, outcomes=episodes.outcomes)})", _measured(episodes)
    moments = ", ".join(
        f"count({name})::DOUBLE AS count_{name}, avg({name}) AS mean_{name}, var_samp(if({name} IS NULL,"
        f" NULL, greatest(least({name}, {_LARGEST}), -{_LARGEST}))) AS variance_{name}"
        for name in columns
    )
    overall = units = run.db.arrays(f"SELECT {moments} FROM {rows}")
    if grouped:
        means = ", ".join(f"avg({name}) AS {name}" for name in columns)
        groups = f"SELECT {means} FROM {rows} GROUP BY group_id, if(group_id IS NULL, episode, 0)"
        units = run.db.arrays(f"SELECT {moments} FROM ({groups})")
    tasks = run.db.arrays(f"SELECT task, {moments} FROM {rows} WHERE task IS NOT NULL GROUP BY 1 ORDER BY 1")

    def read(table: dict[str, Floats], name: str) -> Moments:
        return Moments(*(table[f"{part}_{name}"] for part in ("count", "mean", "variance")))

    measures = [Measure(read(overall, c).at(0), read(units, c).at(0), read(tasks, c)) for c in columns]
    return Aggregates(tasks["task"], measures, _signal_means(run, episodes, where))


def _signal_means(run: Run, episodes: Episodes, where: EpisodeFilter) -> dict[str, float]:
    means: dict[str, float] = {}
    waiting = iter(episodes.signals)
    while names := tuple(islice(waiting, _SIGNALS_PER_QUERY)):
        sums = ", ".join(f"sum(s{index}) / count(*)" for index in range(len(names)))
        [row] = run.db.rows(f"SELECT {sums} FROM ({episodes.select(where, names)}) WHERE total IS NOT NULL")
        means |= {name: mean for name, mean in zip(names, row, strict=True) if mean is not None}
    return means


def _in_numpy(run: Run, episodes: Episodes, where: EpisodeFilter, grouped: bool) -> Aggregates:
    every_row = episodes.select(signals=episodes.signals, outcomes=episodes.outcomes)
    whole = run.memo(
        "rows", lambda: run.db.arrays(f"SELECT * EXCLUDE (id, file, line, step) FROM ({every_row})")
    )
    last = episodes.count if where.last is None else where.last
    chosen = (whole["episode"] >= (where.first or 1)) & (whole["episode"] <= last)
    rows = {name: column[chosen] for name, column in whole.items()}
    tasks, task_codes = _coded(rows["task"])
    groups, group_codes = _coded(rows["group_id"])
    measures = []
    for values in (rows[name] for name in _measured(episodes)):
        units = overall = _pooled(values)
        if grouped:
            group_means = _by_code(values, group_codes, len(groups)).mean
            units = _pooled(np.concatenate([group_means, values[group_codes < 0]]))
        measures.append(Measure(overall, units, _by_code(values, task_codes, len(tasks))))
    paid = np.isfinite(rows["total"])
    columns = {name: rows[f"s{index}"][paid] for index, name in enumerate(episodes.signals)}
    signals = {name: float(np.nansum(s) / len(s)) for name, s in columns.items() if np.isfinite(s).any()}
    return Aggregates(tasks, measures, signals)


def measure_of(values: Floats, tasks: int) -> Measure:
    """Of values that belong to no task."""
    return Measure(_pooled(values), _pooled(values), _by_code(values[:0], np.zeros(0, np.intp), tasks))


def _coded(labels: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """The distinct labels in order, and each row's position among them: -1 if it has none."""
    listed = labels.tolist()
    codes = {label: code for code, label in enumerate(sorted({x for x in listed if isinstance(x, str)}))}
    return np.array(list(codes), dtype=object), np.array([codes.get(x, -1) for x in listed], dtype=np.intp)


def _pooled(values: Floats) -> Moments:
    return _by_code(values, np.zeros(len(values), dtype=np.intp), 1).at(0)


def _by_code(values: Floats, codes: Indices, size: int) -> Moments:
    present = np.isfinite(values) & (codes >= 0)
    values, codes = values[present], codes[present]
    held = np.clip(values, -_LARGEST, _LARGEST)
    count = np.bincount(codes, minlength=size).astype(float)
    with np.errstate(divide="ignore", invalid="ignore"):
        deviations = held - (np.bincount(codes, held, size) / count)[codes]
        variance = np.bincount(codes, deviations**2, size) / np.maximum(count - 1, 0)
        return Moments(count, np.bincount(codes, values, size) / count, variance)
