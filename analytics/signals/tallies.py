"""One pass over a run's episodes that gathers the sums behind its catalogue."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np

from analytics.signals.weights import MOST_FITTED_SIGNALS, weighted_sum
from analytics.store.episodes import EVERY_EPISODE, EpisodeFilter, Episodes
from analytics.store.manifest import FieldSummary
from analytics.store.sql import literal, named_values

_FEW_CELLS = 500_000  # below this, numpy has finished before DuckDB has planned its hundred sums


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
    rows = _centred(episodes, where, wide, weights)
    if episodes.count * (len(wide) + 3) <= _FEW_CELLS:
        tallies = _in_numpy(episodes, rows, {name: weights[name] for name in wide})
    else:
        tallies = _in_sql(episodes, rows, {name: weights[name] for name in wide}, where)
    if others := sorted(set(episodes.signals) - set(wide)):
        tallies.signals |= _long(episodes, episodes.components(where, others), rows, tallies.last_episode)
    tallies.signals = {name: tallies.signals.get(name) or Tally() for name in episodes.signals}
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


@np.errstate(over="ignore", invalid="ignore")
def _in_numpy(episodes: Episodes, rows: str, weights: Mapping[str, float]) -> Tallies:
    columns = episodes.db.arrays(f"SELECT COLUMNS('^(episode|total|centred|s[0-9]+)$') FROM ({rows})")
    if not len(columns["episode"]):
        return Tallies()
    scored, last = ~np.isnan(columns["total"]), columns["episode"].argmax()
    total, centred = columns["total"][scored], np.nan_to_num(columns["centred"])
    signals, miss = {}, total.copy()
    for index, (name, weight) in enumerate(weights.items()):
        logged = columns[f"s{index}"]
        present, values = logged[~np.isnan(logged)], np.nan_to_num(logged)
        counts = (len(present), int((present > 0).sum()), int((present < 0).sum()))
        extremes = (present.min(initial=math.inf), present.max(initial=-math.inf))
        covariation = ((values - values.mean()) * centred).sum()
        sums = map(float, (present.sum(), *extremes, values[scored].sum(), covariation))
        signals[name] = _tally((*counts, *sums), None if np.isnan(logged[last]) else float(logged[last]))
        miss -= weight * values[scored]
    sizes = (total.sum(), np.abs(total).sum(), np.abs(miss).sum(), (centred**2).sum())
    return _tallies((len(scored), len(total), *map(float, sizes), int(columns["episode"][last])), signals)


def _in_sql(episodes: Episodes, rows: str, weights: Mapping[str, float], where: EpisodeFilter) -> Tallies:
    miss = f"total - {weighted_sum(list(weights.values()))}"
    overall = ["count(*)", "count(total)", "sum(total)", "sum(abs(total))", f"sum(abs({miss}))"]
    overall += ["sum(centred * centred)", "max(episode)"]
    each = [_remaining_sums(f"s{at}", _known(episodes, where, name)) for at, name in enumerate(weights)]
    found = iter(episodes.db.rows(f"SELECT {', '.join(chain(overall, *each))} FROM ({rows})")[0])
    tallies = _tallies([value or 0 for value in islice(found, len(overall))], {})
    if tallies.episodes and weights:
        last = episodes.select(EpisodeFilter((), tallies.last_episode, tallies.last_episode), list(weights))
        values = episodes.db.rows(f"SELECT COLUMNS('^s[0-9]+$') FROM ({last})")[0]
        for name, sums, value in zip(weights, each, values, strict=True):
            tallies.signals[name] = _tally(list(islice(found, len(sums))), value)
    return tallies


def _long(episodes: Episodes, components: str, rows: str, last_episode: int) -> dict[str, Tally]:
    each = ", ".join(_sums("value", drift="0"))
    found = episodes.db.rows(f"""
        SELECT name, any_value(value) FILTER (episode = {last_episode}), {each}
        FROM ({components}) JOIN (SELECT episode, total, centred FROM ({rows})) USING (episode) GROUP BY name
    """)
    return {name: _tally(sums, last) for name, last, *sums in found}


def _sums(value: str, drift: str = "avg(coalesce(centred, 0))") -> list[str]:
    """In the order of `Tally`'s fields."""
    counts = [f"count({value})", f"count_if({value} > 0)", f"count_if({value} < 0)"]
    # `centred` sums to 0 only up to rounding, which a signal with a large offset would magnify.
    covariation = f"sum({value} * centred) - {drift} * sum({value})"
    where_scored = f"sum(CASE WHEN total IS NOT NULL THEN {value} END)"
    return [
        *counts,
        f"sum({value})",
        f"min({value})",
        f"max({value})",
        where_scored,
        covariation,
    ]


def _remaining_sums(value: str, known: FieldSummary | None) -> list[str]:
    """As `_sums`, with those that the cache already holds as constants."""
    if known is None or known.min is None or known.max is None:
        return _sums(value)
    _, up, down, *_, covariation = _sums(value)
    up = literal(known.count) if known.min > 0 else up if known.max > 0 else "0"
    down = literal(known.count) if known.max < 0 else down if known.min < 0 else "0"
    amounts = map(literal, (known.sum, known.min, known.max, known.sum))
    return [literal(known.count), up, down, *amounts, covariation]


def _known(episodes: Episodes, where: EpisodeFilter, signal: str) -> FieldSummary | None:
    """The summary made while reading, where it is of exactly these episodes and all have a total."""
    table, roles = episodes.log.table, episodes.log.roles
    if where != EVERY_EPISODE or table.is_rearranged or roles.total is None:
        return None
    is_whole = table.fields[roles.total].count == table.rows == episodes.count
    return table.fields[roles.components[signal]] if is_whole else None


def _tally(sums: Sequence[Any], last: float | None) -> Tally:
    fields: list[Any] = [*(value or 0 for value in sums), last]
    return Tally(*fields) if sums[0] else Tally()


def _tallies(sums: Sequence[Any], signals: dict[str, Tally]) -> Tallies:
    fields: list[Any] = [*sums, signals]
    return Tallies(*fields)
