"""Bootstrap distributions of a mean, at a cost that does not grow with the sample."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_FEW_VALUES = 32
_LARGE_SAMPLE = 200


def resampled_means(values: Floats, weights: Floats, replicates: int, rng: np.random.Generator) -> Floats:
    """The weighted mean of each resample, which is as large as the weights' effective sample size.

    A few distinct values, such as clicks, are resampled exactly by their counts. A large sample of many
    distinct values takes the normal distribution that its resampled means follow.
    """
    shares = weights / weights.sum()
    size = max(1, round(1 / float(shares @ shares)))
    distinct, which = np.unique(values, return_inverse=True)
    if len(distinct) <= _FEW_VALUES:
        chances = np.bincount(which, shares)
        return rng.multinomial(size, chances / chances.sum(), replicates) @ distinct / size
    if size <= _LARGE_SAMPLE:
        means: Floats = rng.choice(values, (replicates, size), p=shares).mean(axis=1)
        return means
    mean = shares @ values
    return rng.normal(mean, np.sqrt(shares @ (values - mean) ** 2 / size), replicates)


def percentile_interval(draws: Floats) -> tuple[float, float] | None:
    """The central 95% of the finite draws.

    >>> percentile_interval(np.arange(201.0))
    (5.0, 195.0)
    """
    finite = draws[np.isfinite(draws)]
    if len(finite) < 2:
        return None
    low, high = np.percentile(finite, [2.5, 97.5])
    return float(low), float(high)


def spread_interval(estimate: float, draws: Floats) -> tuple[float, float]:
    """An interval for a standard deviation or range of noisy means.

    Noise inflates a spread, and resampling inflates it again, so a percentile interval can lie wholly
    above the estimate. This one runs from the bias-corrected lower end to the estimate's upper margin.
    """
    low, middle, high = np.percentile(draws, [2.5, 50, 97.5])
    lower = min(2 * estimate - high, estimate - (middle - low))
    return max(0.0, float(lower)), float(estimate + high - middle)
