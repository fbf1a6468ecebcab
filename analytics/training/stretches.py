"""Sums over short stretches of episodes, gathered in one pass and then shared.

The catalogue, the history and the correlations of any long range all follow from them, so a change of
range reads only the two stretches that its ends cut through.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, pairwise

import numpy as np

from analytics.stats.comoments import Comoments, Floats, comoments
from analytics.store.episodes import EpisodeFilter, Episodes
from analytics.training.run import Run

MOST_CORRELATED = 48  # beyond this many signals, a matrix for each stretch would fill the memory
LONG_RUN = 50_000  # episodes; a shorter run is quicker to read again than to piece together
MOST_DRAWN = 100
_MOST_KEPT = 400
_VALUES_PER_BATCH = 1 << 19


@dataclass(frozen=True)
class Stretch:
    """Arrays have an entry for each of `Episodes.column_signals`, and mean what they do in a `Tally`."""

    first: int  # the first and last episode that it holds
    last: int
    episodes: int
    scored: int
    total: float
    total_size: float
    variation: float
    present: Floats
    up: Floats
    down: Floats
    sum: Floats
    min: Floats
    max: Floats
    sum_where_scored: Floats
    covariation: Floats
    last_values: Floats
    comoments: Comoments | None


@dataclass(frozen=True)
class Stretches:
    """No part crosses a multiple of `width`."""

    width: int
    parts: tuple[Stretch, ...]


def round_width(episodes: int, most_stretches: int, unit: int = 1) -> int:
    """The least of 1, 2, 5, 10, 20… units that covers the episodes in so many stretches.

    >>> round_width(36, 100), round_width(1234, 100), round_width(1234, 100, unit=4)
    (1, 20, 20)
    """
    widths = (unit * step * int(10**power) for power in count() for step in (1, 2, 5))
    return next(width for width in widths if width * most_stretches >= episodes)


def stretches(run: Run, episodes: Episodes, where: EpisodeFilter) -> Stretches:
    return run.memo(("stretches", where), lambda: _stretches(run, episodes, where))


def _stretches(run: Run, episodes: Episodes, where: EpisodeFilter) -> Stretches:
    first = max(where.first or 1, 1)
    last = episodes.count if where.last is None else min(where.last, episodes.count)
    if where.has_steps:
        ends = f"SELECT coalesce(min(episode), 1), coalesce(max(episode), 1) FROM ({episodes.select(where)})"
        [(first, last)] = run.db.rows(ends)
    can_share = episodes.count >= LONG_RUN and last - first >= episodes.count / 4 and not where.has_steps
    if not can_share or (where.first is None and where.last is None):
        width = round_width(last - first + 1, _MOST_KEPT if can_share else MOST_DRAWN)
        return Stretches(width, tuple(_read(run, episodes, where, width)))
    whole = stretches(run, episodes, EpisodeFilter(where.tasks))
    parts: list[Stretch] = []
    for part in whole.parts:
        if first <= part.first and part.last <= last:
            parts.append(part)
        elif first <= part.last and part.first <= last:
            cut = replace(where, first=max(first, part.first), last=min(last, part.last))
            parts += _read(run, episodes, cut, whole.width)
    return Stretches(whole.width, tuple(parts))


def _read(run: Run, episodes: Episodes, where: EpisodeFilter, width: int) -> Iterator[Stretch]:
    names = episodes.column_signals
    columns = ["episode", "total", *(f"s{at}" for at in range(len(names)))]
    query = f"SELECT {', '.join(columns)} FROM ({episodes.select(where, names)})"
    for batch in run.db.batches(query, max(_VALUES_PER_BATCH // len(columns), 2048)):
        numbers, arrays = batch["episode"], [batch[name] for name in columns[1:]]
        starts = np.flatnonzero(np.diff((numbers - 1) // width, prepend=-1)).tolist()
        for start, end in pairwise([*starts, len(numbers)]):
            block = np.array([values[start:end] for values in arrays])
            yield _add_up(int(numbers[start]), int(numbers[end - 1]), block)


@np.errstate(over="ignore", invalid="ignore")
def _add_up(first: int, last: int, block: Floats) -> Stretch:
    """The block's first row is the total and the others are signals, with NaN where they are absent."""
    logged, is_scored = block[1:], ~np.isnan(block[0])
    values = np.fmax(logged, 0) + np.fmin(logged, 0)  # NaN as 0, without a branch for each value
    total, scored = block[0, is_scored], values if is_scored.all() else values[:, is_scored]
    centred = total - total.sum() / max(len(total), 1)
    return Stretch(
        first=first,
        last=last,
        episodes=block.shape[1],
        scored=len(total),
        total=float(total.sum()),
        total_size=float(np.abs(total).sum()),
        variation=float(centred @ centred),
        present=block.shape[1] - np.isnan(logged).sum(axis=1, dtype=np.int32),
        up=(values > 0).sum(axis=1, dtype=np.int32),
        down=(values < 0).sum(axis=1, dtype=np.int32),
        sum=values.sum(axis=1),
        min=np.fmin.reduce(logged, axis=1, initial=np.inf),
        max=np.fmax.reduce(logged, axis=1, initial=-np.inf),
        sum_where_scored=scored.sum(axis=1),
        covariation=scored @ centred - scored.sum(axis=1) * centred.sum() / max(len(centred), 1),
        last_values=logged[:, -1].copy(),
        comoments=comoments(values) if len(values) <= MOST_CORRELATED else None,
    )
