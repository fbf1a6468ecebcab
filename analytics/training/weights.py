"""The weight of each signal in a run's total: from the settings, else fitted, else 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analytics.names import fold
from analytics.settings import SignalSettings
from analytics.sql import balanced, literal
from analytics.stats.linear_weights import Floats, fit_weights
from analytics.store.episodes import Episodes
from analytics.training.run import Run

WeightSource = Literal["settings", "fitted", "assumed"]

MOST_FITTED_SIGNALS = 256
_ROWS_A_ROUND = 5_000
_MOST_ROUNDS = 8


@dataclass(frozen=True)
class Weights:
    values: Mapping[str, float]
    sources: Mapping[str, WeightSource]
    why_not_fitted: str | None = None


def signal_settings(run: Run) -> dict[str, SignalSettings]:
    """What the settings say of each of the run's signals, whatever the case of its name."""
    exact, names = run.settings.signals, run.episodes.signals if run.episodes else ()
    folded = {fold(name): given for name, given in exact.items()}
    return {name: exact.get(name) or folded.get(fold(name), SignalSettings()) for name in names}


def signal_weights(run: Run) -> Weights:
    return run.memo("weights", lambda: _weights(run))


def weighted_sum(weights: Sequence[float]) -> str:
    """SQL over the columns s0, s1…, absent as 0."""
    terms = [f"coalesce(s{index}, 0) * {literal(float(weight))}" for index, weight in enumerate(weights)]
    return f"({balanced(terms, '+')})" if terms else "0"


def _weights(run: Run) -> Weights:
    settings = signal_settings(run)
    given = {name: own.weight for name, own in settings.items() if own.weight is not None}
    unknown = [name for name in settings if name not in given]
    fitted = _fit(run.episodes, given, unknown) if run.episodes and unknown else {}
    found = {} if isinstance(fitted, str) else fitted
    sources: dict[str, WeightSource] = {
        name: "settings" if name in given else "fitted" if name in found else "assumed" for name in settings
    }
    values = {name: (found | given).get(name, 1.0) for name in settings}
    return Weights(values, sources, fitted if isinstance(fitted, str) else None)


def _fit(episodes: Episodes, given: Mapping[str, float], unknown: list[str]) -> dict[str, float] | str:
    """Fits some rows, then adds those that the fit gets wrong, until none is left or no fit is exact."""
    if not episodes.has_total:
        return "the run logs no total"
    if not episodes.same_scale:
        return "the components are on another scale than the total"
    if len(episodes.signals) > MOST_FITTED_SIGNALS:
        return f"weights are fitted for at most {MOST_FITTED_SIGNALS} signals"
    rows = f"FROM ({episodes.select(signals=[*unknown, *given])}) WHERE total IS NOT NULL"
    sample = _fetch(episodes, rows)
    is_everything = len(sample) < _ROWS_A_ROUND
    for _ in range(_MOST_ROUNDS):
        totals, free, fixed = np.split(sample, [1, 1 + len(unknown)], axis=1)
        fit = fit_weights(free, totals[:, 0], fixed @ np.array(list(given.values())))
        if not fit.is_exact:
            break
        miss = f"abs(total - {weighted_sum([*fit.weights, *given.values()])}) > {literal(fit.tolerance)}"
        missed = sample[:0] if is_everything else _fetch(episodes, f"{rows} AND {miss}")
        if len(missed):
            sample = np.vstack([sample, missed])
        elif fit.is_unique:
            fired = zip(unknown, fit.weights.tolist(), np.count_nonzero(free, axis=0), strict=True)
            return {name: weight for name, weight, has_fired in fired if has_fired}
        else:
            return "more than one set of weights would fit"
    return "no weights give the total exactly"


def _fetch(episodes: Episodes, rows: str) -> Floats:
    selected = "total, coalesce(COLUMNS('^s[0-9]+$'), 0)"  # a NULL would cost the import of numpy.ma
    columns = episodes.db.arrays(f"SELECT {selected} {rows} LIMIT {_ROWS_A_ROUND}")
    sample: Floats = np.nan_to_num(np.column_stack(list(columns.values())))  # an episode's sum can overflow
    return sample
