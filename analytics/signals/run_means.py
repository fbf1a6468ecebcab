"""What a comparison needs to know about one run's episodes, aggregated in DuckDB."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from analytics.signals.catalogue import catalogue
from analytics.stats.polylines import Floats

if TYPE_CHECKING:
    from analytics.store.episodes import EpisodeFilter, Episodes
    from analytics.store.run import Run

_SIGNALS_PER_QUERY = 200


@dataclass(frozen=True)
class Moments:
    """Size, mean and sample variance, of one sample or of one for each task."""

    count: Floats
    mean: Floats
    variance: Floats


@dataclass(frozen=True)
class Measure:
    """The reward or an outcome: over episodes, over independent units (groups, if any), and per task."""

    episodes: Moments
    units: Moments
    tasks: Moments


@dataclass(frozen=True)
class RunMeans:
    run: str
    unit: str
    grouped: bool
    same_scale: bool
    tasks: NDArray[Any]
    reward: Measure
    outcomes: dict[str, Measure]
    signals: dict[str, float]  # weighted, per episode, absence counting as 0


def run_means(run: Run, episodes: Episodes, where: EpisodeFilter) -> RunMeans:
    return run.memo(("means", where), lambda: _aggregate(run, episodes, where))


def _aggregate(run: Run, episodes: Episodes, where: EpisodeFilter) -> RunMeans:
    rows = f"({episodes.select(where, outcomes=episodes.outcomes)})"
    columns = ["total", *(f"o{index}" for index in range(len(episodes.outcomes)))]
    moments = ", ".join(
        f"count({name}) AS count_{name}, avg({name}) AS mean_{name},"
        # DuckDB stops a query whose variance overflows, as that of a diverged run can.
        f" var_samp(greatest(least({name}, 1e140), -1e140) + 0 * {name}) AS variance_{name}"
        for name in columns
    )
    overall = units = run.db.arrays(f"SELECT {moments} FROM {rows}")
    # Rollouts of one task are independent of each other, however they are grouped.
    grouped = episodes.has_groups and len(where.tasks) != 1
    if grouped:
        means = ", ".join(f"avg({name}) AS {name}" for name in columns)
        groups = f"SELECT {means} FROM {rows} GROUP BY group_id, if(group_id IS NULL, episode, 0)"
        units = run.db.arrays(f"SELECT {moments} FROM ({groups})")
    tasks = run.db.arrays(f"SELECT task, {moments} FROM {rows} WHERE task IS NOT NULL GROUP BY 1 ORDER BY 1")
    reward, *outcomes = (
        Measure(_moments(overall, name, 0), _moments(units, name, 0), _moments(tasks, name, slice(None)))
        for name in columns
    )
    return RunMeans(
        run=run.name,
        unit=episodes.unit,
        grouped=grouped,
        same_scale=episodes.same_scale,
        tasks=tasks["task"],
        reward=reward,
        outcomes=dict(zip(episodes.outcomes, outcomes, strict=True)),
        signals=_signal_means(run, episodes, where),
    )


def _moments(table: dict[str, NDArray[Any]], name: str, rows: int | slice) -> Moments:
    parts = (np.asarray(table[f"{part}_{name}"], dtype=float) for part in ("count", "mean", "variance"))
    return Moments(*(part[rows] for part in parts))


def _signal_means(run: Run, episodes: Episodes, where: EpisodeFilter) -> dict[str, float]:
    """Only episodes with a total count, so that the parts add up to the mean reward."""
    if not episodes.signals:
        return {}
    weights = {signal.name: signal.weight for signal in catalogue(run).signals}
    means, waiting = {}, iter(episodes.signals)
    while names := tuple(islice(waiting, _SIGNALS_PER_QUERY)):
        sums = ", ".join(f"sum(s{index}) / count(*)" for index in range(len(names)))
        [row] = run.db.rows(f"SELECT {sums} FROM ({episodes.select(where, names)}) WHERE total IS NOT NULL")
        means |= {
            name: weights[name] * mean for name, mean in zip(names, row, strict=True) if mean is not None
        }
    return means
