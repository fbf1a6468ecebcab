"""One pass over a run's episodes that gathers the sums behind its catalogue."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np

from analytics.sql import literal, named_values
from analytics.store.episodes import EVERY_EPISODE, EpisodeFilter, Episodes
from analytics.summary import FieldSummary
from analytics.training.weights import MAX_FITTED_SIGNALS, weighted_sum

_FEW_CELLS = 500_000  # below this, numpy has finished before DuckDB has planned its hundred sums
# `centred` sums to 0 only up to rounding, which a signal with a large offset would magnify.
_DRIFT = "avg(coalesce(centred, 0))"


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
    variation: float = 0.0  # Σ (total less its mean, or its group's)²
    last_episode: int = 0
    signals: dict[str, Tally] = field(default_factory=dict)


def tally(episodes: Episodes, where: EpisodeFilter, weights: Mapping[str, float]) -> Tallies:
    """Where there is no total on the signals' scale, their weighted sum is what they are said to teach."""
    wide = _wide_signals(episodes)
    rows = _centred(episodes, where, wide, weights)
    if episodes.count * (len(wide) + 3) <= _FEW_CELLS:
        tallies = _in_numpy(episodes, rows, wide)
    else:
        tallies = _in_sql(episodes, rows, wide, where)
    if others := sorted(set(episodes.signals) - set(wide)):
        tallies.signals |= _long(episodes, episodes.components(where, others), rows, tallies.last_episode)
    tallies.signals = {name: tallies.signals.get(name) or Tally() for name in episodes.signals}
    return tallies


def mean_miss(episodes: Episodes, weights: Mapping[str, float]) -> float | None:
    """The mean of |total less the weighted signals|, over the episodes that have a total."""
    rows, summed = _with_weighted_sum(episodes, EVERY_EPISODE, _wide_signals(episodes), weights)
    miss: float | None = episodes.db.rows(f"SELECT avg(abs(total - {summed})) FROM ({rows})")[0][0]
    return miss


def _wide_signals(episodes: Episodes) -> Sequence[str]:
    return episodes.column_signals[:MAX_FITTED_SIGNALS]


def _with_weighted_sum(
    episodes: Episodes, where: EpisodeFilter, wide: Sequence[str], weights: Mapping[str, float]
) -> tuple[str, str]:
    """SQL of the episodes, and an expression over it."""
    rows = episodes.select(where, wide)
    if len(wide) == len(episodes.signals):
        return rows, weighted_sum([weights[name] for name in wide])
    named = f"SELECT {named_values(weights, map(literal, weights.values()), value='weight')}"
    sums = f"""SELECT episode, sum(value * weight) AS summed
               FROM ({episodes.components(where)}) JOIN ({named}) USING (name) GROUP BY episode"""
    return f"FROM ({rows}) LEFT JOIN ({sums}) USING (episode)", "coalesce(summed, 0)"


def _centred(
    episodes: Episodes, where: EpisodeFilter, wide: Sequence[str], weights: Mapping[str, float]
) -> str:
    if episodes.has_total and episodes.same_scale:
        rows, taught = episodes.select(where, wide), "total"
    else:
        rows, taught = _with_weighted_sum(episodes, where, wide, weights)
    if not episodes.has_groups:
        mean = f"(SELECT avg({taught}) FROM ({rows}))"
        if taught == "total" and (known := _known(episodes, where)):
            mean = literal(known.sum / known.count)
        return f"SELECT *, {taught} - {mean} AS centred FROM ({rows})"
    means = f"SELECT group_id, avg({taught}) AS group_mean FROM ({rows}) GROUP BY group_id"
    return f"SELECT *, {taught} - group_mean AS centred FROM ({rows}) LEFT JOIN ({means}) USING (group_id)"


@np.errstate(over="ignore", invalid="ignore")
def _in_numpy(episodes: Episodes, rows: str, names: Sequence[str]) -> Tallies:
    columns = episodes.db.arrays(f"SELECT COLUMNS('^(episode|total|centred|s[0-9]+)$') FROM ({rows})")
    if not len(columns["episode"]):
        return Tallies()
    scored, last = ~np.isnan(columns["total"]), columns["episode"].argmax()
    total, centred = columns["total"][scored], np.nan_to_num(columns["centred"])
    signals = {}
    for index, name in enumerate(names):
        logged = columns[f"s{index}"]
        present, values = logged[~np.isnan(logged)], np.nan_to_num(logged)
        counts = (len(present), int((present > 0).sum()), int((present < 0).sum()))
        extremes = (present.min(initial=math.inf), present.max(initial=-math.inf))
        covariation = ((values - values.mean()) * centred).sum()
        sums = map(float, (present.sum(), *extremes, values[scored].sum(), covariation))
        signals[name] = _tally((*counts, *sums), None if np.isnan(logged[last]) else float(logged[last]))
    sizes = (total.sum(), np.abs(total).sum(), (centred**2).sum())
    return _tallies((len(scored), len(total), *map(float, sizes), int(columns["episode"][last])), signals)


def _in_sql(episodes: Episodes, rows: str, names: Sequence[str], where: EpisodeFilter) -> Tallies:
    overall = ["count(*)", "count(total)", "sum(total)", "sum(abs(total))"]
    overall += ["sum(centred * centred)", "max(episode)"]
    each = [_remaining_sums(f"s{at}", _known(episodes, where, name)) for at, name in enumerate(names)]
    found = iter(episodes.db.rows(f"SELECT {', '.join(chain(overall, *each))} FROM ({rows})")[0])
    tallies = _tallies([value or 0 for value in islice(found, len(overall))], {})
    if tallies.episodes and names:
        last = episodes.select(EpisodeFilter((), tallies.last_episode, tallies.last_episode), names)
        values = episodes.db.rows(f"SELECT COLUMNS('^s[0-9]+$') FROM ({last})")[0]
        for name, sums, value in zip(names, each, values, strict=True):
            tallies.signals[name] = _tally(list(islice(found, len(sums))), value)
    return tallies


def _long(episodes: Episodes, components: str, rows: str, last_episode: int) -> dict[str, Tally]:
    each = ", ".join(_sums("value", drift="0"))
    found = episodes.db.rows(f"""
        SELECT name, any_value(value) FILTER (episode = {last_episode}), {each}
        FROM ({components}) JOIN (SELECT episode, total, centred FROM ({rows})) USING (episode) GROUP BY name
    """)
    return {name: _tally(sums, last) for name, last, *sums in found}


def _sums(value: str, drift: str = _DRIFT) -> list[str]:
    """In the order of `Tally`'s fields."""
    counts = [f"count({value})", f"count_if({value} > 0)", f"count_if({value} < 0)"]
    amounts = [f"{function}({value})" for function in ("sum", "min", "max")]
    where_scored = f"sum(CASE WHEN total IS NOT NULL THEN {value} END)"
    return [*counts, *amounts, where_scored, f"sum({value} * centred) - {drift} * sum({value})"]


def _remaining_sums(value: str, known: FieldSummary | None) -> list[str]:
    """As `_sums`, with those that the cache already holds as constants."""
    if known is None or not known.count:
        return _sums(value)
    constants = (known.count, known.up, known.down, known.sum, known.min, known.max, known.sum)
    return [*map(literal, constants), f"sum({value} * centred) - {_DRIFT} * {literal(known.sum)}"]


def _known(episodes: Episodes, where: EpisodeFilter, signal: str | None = None) -> FieldSummary | None:
    """A signal's summary, or the total's, where it is of exactly these episodes and all have a total."""
    table, roles = episodes.log.table, episodes.log.roles
    if where != EVERY_EPISODE or table.is_rearranged or roles.total is None:
        return None
    is_whole = table.fields[roles.total].count == table.rows == episodes.count
    return table.fields[roles.total if signal is None else roles.components[signal]] if is_whole else None


def _tally(sums: Sequence[Any], last: float | None) -> Tally:
    fields: list[Any] = [*(value or 0 for value in sums), last]
    return Tally(*fields) if sums[0] else Tally()


def _tallies(sums: Sequence[Any], signals: dict[str, Tally]) -> Tallies:
    fields: list[Any] = [*sums, signals]
    return Tallies(*fields)
