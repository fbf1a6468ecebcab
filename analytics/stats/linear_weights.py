"""Recovering the weights with which a total was summed from its components."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

ROWS_TO_SPARE = 3
_RELATIVE_TOLERANCE = 1e-5
_MOST_DECIMALS = 8
# With fewer decimals, or rounding this near the total's spread, almost any weights would pass as exact.
_FEWEST_DECIMALS = 2
_MOST_ROUNDING_OF_SPREAD = 0.1


@dataclass(frozen=True)
class Fit:
    weights: Floats
    tolerance: float
    is_exact: bool
    is_unique: bool


def fit_weights(components: Floats, totals: Floats, explained: Floats | float = 0.0) -> Fit:
    """Least squares with no intercept, for what `explained` leaves of the totals.

    The weights are the roundest that are exact, and 1 for a column of zeros.

    >>> parts = np.array([[1, 0], [0, 1], [1, 1], [2, 1], [1, 3.0]])
    >>> fit_weights(parts, parts @ [1, 0.2]).weights.tolist()
    [1.0, 0.2]
    """
    scales = np.abs(components).max(axis=0, initial=0)
    firing, rest = scales > 0, totals - explained
    solution, _, rank, _ = np.linalg.lstsq(components[:, firing] / scales[firing], rest, rcond=1e-7)
    weights = np.ones(components.shape[1])
    weights[firing] = solution / scales[firing]
    tolerance = max(
        _RELATIVE_TOLERANCE * np.abs(totals).max(initial=0), _rounding(components, totals, weights)
    )
    is_unique = bool(rank == firing.sum() and len(totals) >= rank + ROWS_TO_SPARE)
    closest = np.abs(rest - components @ weights).max(initial=0)
    for decimals in range(_MOST_DECIMALS + 1):
        rounded = weights.round(decimals) + 0.0
        if np.abs(rest - components @ rounded).max(initial=0) <= min(tolerance, 2 * closest + tolerance / 10):
            return Fit(rounded, tolerance, True, is_unique)
    return Fit(weights, tolerance, bool(closest <= tolerance), is_unique)


def logged_decimals(values: Floats) -> int:
    """
    >>> logged_decimals(np.array([0.25, 1.125]))
    3
    """
    exact = (n for n in range(_MOST_DECIMALS) if np.abs(values - values.round(n)).max(initial=0) < 1e-10)
    return next(exact, _MOST_DECIMALS)


def _rounding(components: Floats, totals: Floats, weights: Floats) -> float:
    decimals = logged_decimals(totals)
    if decimals < _FEWEST_DECIMALS:
        return 0.0
    # A column with few decimals, such as a flag, is exact rather than coarsely rounded.
    own = np.array([logged_decimals(column) for column in components[:1_000].T])
    of_components = np.where(own >= _FEWEST_DECIMALS, 0.5 * 10.0**-own, 0) @ np.abs(weights)
    return float(min(10.0**-decimals + of_components, _MOST_ROUNDING_OF_SPREAD * totals.std()))
