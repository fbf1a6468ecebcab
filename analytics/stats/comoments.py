"""Correlations of columns whose rows arrive in blocks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Comoments:
    count: int
    mean: Floats
    scatter: Floats  # sums of products of deviations from the means


def comoments(block: Floats) -> Comoments:
    """Of a block with one row per variable and at least one column."""
    with np.errstate(all="ignore"):
        # Measuring from the first value keeps a constant at exactly zero and a large offset harmless.
        shifted = block - block[:, :1]
        drift = shifted.mean(axis=1)
        scatter = shifted @ shifted.T - block.shape[1] * np.outer(drift, drift)
        return Comoments(block.shape[1], block[:, 0] + drift, scatter)


def merge_comoments(parts: Iterable[Comoments], width: int) -> Comoments:
    """By Chan's formula."""
    count, mean, scatter = 0, np.zeros(width), np.zeros((width, width))
    with np.errstate(all="ignore"):
        for part in parts:
            gap, share = part.mean - mean, part.count / (count + part.count)
            scatter += part.scatter + np.outer(gap * (count * share), gap)
            count, mean = count + part.count, mean + gap * share
    return Comoments(count, mean, scatter)


def correlation_matrix(parts: Iterable[Comoments], width: int) -> Floats:
    """Pearson's r over all the parts. That of a constant is NaN.

    >>> blocks = [np.array([[1.0, 2.0], [6.0, 4.0]]), np.array([[3.0], [2.0]])]
    >>> correlation_matrix(map(comoments, blocks), 2).round(6).tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    scatter = merge_comoments(parts, width).scatter
    with np.errstate(all="ignore"):
        spread = np.sqrt(np.diag(scatter))
        spread[~np.isfinite(spread) | (spread == 0)] = np.nan
        matrix: Floats = np.clip(scatter / spread / spread[:, None], -1, 1)
    return matrix
