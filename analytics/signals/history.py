"""Each signal over the course of a run, in a bounded number of equal stretches of episodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.store.episodes import EpisodeFilter, Episodes
from analytics.store.run import Run

Floats = NDArray[np.float64]

MOST_STRETCHES = 100
_SIGNALS_PER_QUERY = 200


@dataclass(frozen=True)
class History:
    """One entry per stretch, NaN where the filter leaves a stretch empty."""

    width: int  # episodes in a stretch
    first: NDArray[np.int64]
    last: NDArray[np.int64]
    episodes: Floats
    total: Floats
    mean: Mapping[str, Floats]  # per episode, absence counting as 0
    fired: Mapping[str, Floats]  # the share of episodes above or below zero

    def index_at(self, episode: float) -> int:
        return int(np.clip((episode + 0.5 - self.first[0]) // self.width, 0, len(self.first) - 1))

    def stretch_at(self, episode: float) -> tuple[int, int]:
        at = self.index_at(episode)
        return int(self.first[at]), int(self.last[at])

    def signed_firing(self, signal: str) -> Floats:
        """The share of episodes in which it fired, negative where on balance it cost reward."""
        return np.where(self.mean[signal] < 0, -self.fired[signal], self.fired[signal])


def history(run: Run, episodes: Episodes, where: EpisodeFilter) -> History:
    """The filter must leave at least one episode."""
    return run.memo(("history", where), lambda: _history(run, episodes, where))


def _history(run: Run, episodes: Episodes, where: EpisodeFilter) -> History:
    start, end = _span(run, episodes, where)
    width = -(-(end - start + 1) // MOST_STRETCHES)
    first = np.arange(start, end + 1, width)
    stretch = f"(episode - {start}) // {width} AS stretch"
    common = [name for name in episodes.signals if name not in episodes.rare_signals]
    sums, fired = _rare_sums(episodes, where, stretch, len(first))
    for offset in range(0, max(len(common), 1), _SIGNALS_PER_QUERY):
        names = common[offset : offset + _SIGNALS_PER_QUERY]
        found = run.db.arrays(_query(episodes.select(where, names), names, stretch))
        columns = {name: _spread(values, found["stretch"], len(first)) for name, values in found.items()}
        for at, name in enumerate(names):
            sums[name], fired[name] = columns[f"sum{at}"], columns[f"fired{at}"]
    size = columns["n"]
    mean, share = ({name: values / size for name, values in part.items()} for part in (sums, fired))
    return History(width, first, np.minimum(first + width - 1, end), size, columns["total"], mean, share)


def _rare_sums(
    episodes: Episodes, where: EpisodeFilter, stretch: str, size: int
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Sums and firings of the signals that have no column of their own, which are cheaper read as rows."""
    sums, fired = ({name: np.zeros(size) for name in episodes.rare_signals} for _ in range(2))
    if sums:
        rows = episodes.components(where, list(sums))
        query = f"SELECT name, {stretch}, sum(value), count(nullif(value, 0)) FROM ({rows}) GROUP BY ALL"
        for name, at, total, firings in episodes.db.rows(query):
            sums[name][at], fired[name][at] = total, firings
    return sums, fired


def _span(run: Run, episodes: Episodes, where: EpisodeFilter) -> tuple[int, int]:
    if where.tasks:
        start, end = run.db.rows(f"SELECT min(episode), max(episode) FROM ({episodes.select(where)})")[0]
        return start, end
    return max(where.first or 1, 1), min(where.last or episodes.count, episodes.count)


def _query(rows: str, names: Sequence[str], stretch: str) -> str:
    signals = "".join(
        f", coalesce(sum(s{at}), 0) AS sum{at}, count(nullif(s{at}, 0)) AS fired{at}"
        for at in range(len(names))
    )
    return f"SELECT {stretch}, count(*) AS n, avg(total) AS total{signals} FROM ({rows}) GROUP BY stretch"


def _spread(values: Floats, positions: NDArray[np.int64], size: int) -> Floats:
    filled = np.full(size, np.nan)
    filled[positions] = values
    return np.where(np.isfinite(filled), filled, np.nan)


def coarser(values: Floats, weights: Floats, points: int) -> list[float | None]:
    """Weighted means of neighbouring stretches: a trend that is small enough for a table cell.

    >>> coarser(np.array([1.0, 3.0, np.nan, 5.0]), np.array([1.0, 3.0, np.nan, 2.0]), 2)
    [2.5, 5.0]
    """
    known = np.isfinite(values) & np.isfinite(weights)
    part = np.arange(len(values))[known] * min(points, len(values)) // len(values)
    sums, sizes = np.bincount(part, (values * weights)[known]), np.bincount(part, weights[known])
    return [float(total / size) if size else None for total, size in zip(sums, sizes, strict=True)]
