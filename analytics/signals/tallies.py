"""One pass over a run's episodes that gathers the sums behind its catalogue."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analytics.signals.weights import MOST_FITTED_SIGNALS, weighted_sum
from analytics.store.episodes import EpisodeFilter, Episodes
from analytics.store.sql import literal, named_values

_CELLS_A_BATCH = 1 << 19  # small enough to stay in the CPU's cache


@dataclass
class Tally:
    present: int = 0
    up: int = 0
    down: int = 0
    sum: float = 0.0
    min: float = math.inf
    max: float = -math.inf
    sum_where_scored: float = 0.0  # over the episodes that have a total
    covariation: float = 0.0  # Σ value × (total less its mean, or its group's)
    last: float | None = None


@dataclass
class Tallies:
    episodes: int = 0
    scored: int = 0
    total: float = 0.0
    total_size: float = 0.0  # Σ |total|
    miss_size: float = 0.0  # Σ |total less the weighted signals that have columns|
    variation: float = 0.0  # Σ (total less its mean, or its group's)²
    last_episode: int = 0
    signals: dict[str, Tally] = field(default_factory=dict)


def tally(episodes: Episodes, where: EpisodeFilter, weights: Mapping[str, float]) -> Tallies:
    """Where there is no total on the signals' scale, their weighted sum is what they are said to teach."""
    wide = [name for name in episodes.signals if name not in episodes.rare_signals][:MOST_FITTED_SIGNALS]
    tallies = Tallies(signals={name: Tally() for name in episodes.signals})
    wide_weights = np.array([weights[name] for name in wide])
    rows = _centred(episodes, where, wide, weights)
    sql = f"SELECT COLUMNS('^(episode|total|centred|s[0-9]+)$') FROM ({rows})"
    is_small = episodes.count * (len(wide) + 3) <= _CELLS_A_BATCH
    size = max(_CELLS_A_BATCH // (len(wide) + 3), 4_096)
    with np.errstate(over="ignore", invalid="ignore"):
        for batch in [episodes.db.arrays(sql)] if is_small else episodes.db.batches(sql, size):
            if len(batch["episode"]):
                _add_batch(tallies, batch, wide, wide_weights)
    if others := sorted(set(episodes.signals) - set(wide)):
        _add_long(tallies, episodes, episodes.components(where, others), rows)
    return tallies


def _centred(
    episodes: Episodes, where: EpisodeFilter, wide: Sequence[str], weights: Mapping[str, float]
) -> str:
    taught = "total"
    rows = episodes.select(where, wide)
    if not (episodes.has_total and episodes.same_scale):
        if len(wide) == len(episodes.signals):
            taught = weighted_sum([weights[name] for name in wide])
        else:
            named = f"SELECT {named_values(weights, map(literal, weights.values()), value='weight')}"
            sums = f"""SELECT episode, sum(value * weight) AS summed
                       FROM ({episodes.components(where)}) JOIN ({named}) USING (name) GROUP BY episode"""
            rows, taught = f"FROM ({rows}) LEFT JOIN ({sums}) USING (episode)", "coalesce(summed, 0)"
    if not episodes.has_groups:
        return f"SELECT *, {taught} - (SELECT avg({taught}) FROM ({rows})) AS centred FROM ({rows})"
    means = f"SELECT group_id, avg({taught}) AS group_mean FROM ({rows}) GROUP BY group_id"
    return f"SELECT *, {taught} - group_mean AS centred FROM ({rows}) LEFT JOIN ({means}) USING (group_id)"


def _add_batch(
    tallies: Tallies, batch: Mapping[str, NDArray[Any]], names: Sequence[str], weights: NDArray[Any]
) -> None:
    scored = ~np.isnan(batch["total"])
    total, centred = _zeroed(batch["total"]), _zeroed(batch["centred"])
    last = int(batch["episode"].argmax())
    is_latest = batch["episode"][last] > tallies.last_episode
    tallies.last_episode = max(tallies.last_episode, int(batch["episode"][last]))
    tallies.episodes += len(scored)
    tallies.scored += int(np.count_nonzero(scored))
    tallies.total += float(total.sum())
    tallies.total_size += float(np.abs(total).sum())
    tallies.variation += _dot(centred, centred)
    miss = total.copy()
    for index, name in enumerate(names):
        logged, own = batch[f"s{index}"], tallies.signals[name]
        values = _zeroed(logged)
        own.present += len(logged) - int(np.count_nonzero(np.isnan(logged)))
        own.up += int(np.count_nonzero(values > 0))
        own.down += int(np.count_nonzero(values < 0))
        own.sum += (summed := float(values.sum()))
        own.sum_where_scored += summed if scored.all() else float(values[scored].sum())
        own.min = float(np.fmin.reduce(logged, initial=own.min))
        own.max = float(np.fmax.reduce(logged, initial=own.max))
        own.covariation += _dot(values, centred)
        if is_latest:
            own.last = None if np.isnan(logged[last]) else float(logged[last])
        miss -= weights[index] * values
    tallies.miss_size += float(np.abs(miss[scored]).sum())


def _add_long(tallies: Tallies, episodes: Episodes, components: str, rows: str) -> None:
    for name, *sums in episodes.db.rows(f"""
        SELECT name, count(*), count_if(value > 0), count_if(value < 0), sum(value), min(value), max(value),
               coalesce(sum(value) FILTER (total IS NOT NULL), 0), coalesce(sum(value * centred), 0),
               any_value(value) FILTER (episode = {tallies.last_episode})
        FROM ({components}) JOIN (SELECT episode, total, centred FROM ({rows})) USING (episode) GROUP BY name
    """):
        tallies.signals[name] = Tally(*sums)


def _zeroed(values: NDArray[Any]) -> NDArray[Any]:
    """NaN as 0, with no branch for each value."""
    zeroed: NDArray[Any] = np.fmax(values, 0) + np.fmin(values, 0)
    return zeroed


def _dot(one: NDArray[Any], other: NDArray[Any]) -> float:
    return float(np.einsum("i,i", one, other))  # BLAS would start threads that compete with DuckDB's
