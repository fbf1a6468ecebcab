"""Correlations of columns that arrive a block of rows at a time."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


def correlation_matrix(blocks: Iterable[NDArray[np.float64]], width: int) -> NDArray[np.float64]:
    """Pearson's r between rows of the blocks, each of shape (width, n). A constant's is NaN.

    >>> blocks = [np.array([[1.0, 2.0], [6.0, 4.0]]), np.array([[3.0], [2.0]])]
    >>> correlation_matrix(blocks, 2).round(6).tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    count, sums, products = 0, np.zeros(width), np.zeros((width, width))
    origin = None
    with np.errstate(all="ignore"):
        for block in (block for block in blocks if block.size):
            # Measuring from the first row keeps a constant at exactly zero and large offsets harmless.
            origin = block[:, :1].copy() if origin is None else origin
            shifted = block - origin
            count += shifted.shape[1]
            sums += shifted.sum(axis=1)
            products += shifted @ shifted.T
        scatter = products - np.outer(sums, sums) / count
        spread = np.sqrt(np.diag(scatter))
        spread[~np.isfinite(spread) | (spread == 0)] = np.nan
        return np.clip(scatter / spread / spread[:, None], -1, 1)
