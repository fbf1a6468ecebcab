"""One side of a comparison: all that it needs to know about some episodes of a run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from analytics.training.catalogue import catalogue
from analytics.training.moments import Measure, aggregate

if TYPE_CHECKING:
    from analytics.store.episodes import EpisodeFilter, Episodes
    from analytics.training.run import Run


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
    return run.memo(("means", where), lambda: _compute(run, episodes, where))


def _compute(run: Run, episodes: Episodes, where: EpisodeFilter) -> RunMeans:
    # Rollouts of one task are independent of each other, however they are grouped.
    grouped = episodes.has_groups and len(where.tasks) != 1
    found = aggregate(run, episodes, where, grouped=grouped)
    weights = {signal.name: signal.weight for signal in catalogue(run).signals} if found.signals else {}
    return RunMeans(
        run=run.name,
        unit=episodes.unit,
        grouped=grouped,
        same_scale=episodes.same_scale,
        tasks=found.tasks,
        reward=found.measures[0],
        outcomes=dict(zip(episodes.outcomes, found.measures[1:], strict=True)),
        signals={name: weights[name] * mean for name, mean in found.signals.items()},
    )
