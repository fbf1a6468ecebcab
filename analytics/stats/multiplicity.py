"""Corrections for testing many things at once."""

import numpy as np
from numpy.typing import NDArray


def benjamini_hochberg(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each p-value, the lowest false discovery rate at which it is a discovery.

    >>> benjamini_hochberg(np.array([0.04, 0.01, 0.5, 0.03])).round(3).tolist()
    [0.053, 0.04, 0.5, 0.053]
    """
    descending = np.argsort(p_values)[::-1]
    scaled = p_values[descending] * len(p_values) / np.arange(len(p_values), 0, -1)
    corrected = np.empty_like(p_values)
    corrected[descending] = np.minimum.accumulate(scaled)
    return corrected
