"""Bootstrap distributions of a mean, at a cost that does not grow with the sample."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_FEW_VALUES = 32
_LARGE_SAMPLE = 200
_BISECTIONS = 12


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


def spread_interval(means: Floats, draws: Floats, spread: Callable[[Floats], Floats]) -> tuple[float, float]:
    """A 95% interval for the standard deviation or range of noisy means, from their resampled `draws`.

    Noise inflates a spread, and resampling inflates it again, so a percentile interval can lie wholly
    above the estimate. This one holds the spreads to which the means could be stretched or shrunk so that,
    with the resampling's noise added, the estimate would be no surprise. It always holds the estimate.
    """
    estimate, noise = float(spread(means)), draws - draws.mean(axis=0)
    pattern = means if estimate > 1e-12 else np.arange(len(means), dtype=np.float64)
    pattern = (pattern - pattern.mean()) / spread(pattern)

    def surprising_from(percentile: float) -> float:
        low, high = 0.0, estimate + float(spread(noise).max())
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            is_below = np.percentile(spread(middle * pattern + noise), percentile) < estimate
            low, high = (middle, high) if is_below else (low, middle)
        return low

    # Means that are closer than their noise makes likely still leave room for a spread of that size.
    least_upper = max(estimate, float(np.median(spread(noise))))
    return min(estimate, surprising_from(97.5)), max(least_upper, surprising_from(2.5))
