"""How much of a difference between two groups comes from when their members occurred."""

import numpy as np

from analytics.stats.tallies import Floats, Groups, Indices, Levelled

MAX_PERIODS = 32
_ROWS_PER_PERIOD = 60


def period_count(rows: Indices) -> Indices:
    return np.clip(rows // _ROWS_PER_PERIOD, 1, MAX_PERIODS)


class Periods:
    """Each group's range of rows, from its first member to its last, cut into equal periods."""

    def __init__(self, groups: Groups, starts: Indices, stops: Indices) -> None:
        lengths, count = (stops - starts)[:, None], period_count(stops - starts)[:, None]
        self._edges = starts[:, None] - (-np.minimum(np.arange(MAX_PERIODS + 1), count) * lengths // count)
        self._rows = groups.rows
        # Rows ascend within a group, so each period's members are one slice of them.
        stride = int(stops.max()) + 1
        self._slices = np.searchsorted(
            groups.group * stride + groups.rows, np.arange(groups.size)[:, None] * stride + self._edges
        )

    def of_rows(self, group: int) -> Indices:
        """The period of each row in one group's range."""
        return np.repeat(np.arange(MAX_PERIODS), np.diff(self._edges[group]))

    def drift_bias(self, series: Levelled, strata: Indices) -> tuple[Floats, Floats]:
        """The difference that timing alone would give each group, and that as a z-score.

        The trend is read from rows outside the group, so a real effect is not mistaken for drift.
        """
        present = (series.level < len(series.levels)).astype(float)
        means = np.bincount(strata, series.values) / np.maximum(np.bincount(strata, present), 1)
        residual = (series.values - means[strata]) * present
        n_inside, n_outside = self._totals(present)
        _, sum_outside = self._totals(residual)
        n_inside *= n_outside > 0
        inside, outside = (np.maximum(n.sum(axis=1, keepdims=True), 1) for n in (n_inside, n_outside))

        trend = sum_outside / np.maximum(n_outside, 1) - sum_outside.sum(axis=1, keepdims=True) / outside
        imbalance = n_inside / inside - n_outside / outside
        bias = (imbalance * trend).sum(axis=1)
        by_timing = (n_outside / outside * trend**2 * (1 / inside + 1 / outside)).sum(axis=1)
        noise = (residual**2).sum() / max(present.sum(), 1)
        by_noise = noise * (imbalance**2 / np.maximum(n_outside, 1)).sum(axis=1)
        return bias, bias / np.maximum(np.sqrt(by_timing + by_noise), 1e-9)

    def _totals(self, values: Floats) -> tuple[Floats, Floats]:
        """Sums for each group and period, inside the group and outside it."""
        inside = np.diff(_running(values[self._rows])[self._slices], axis=1)
        return inside, np.diff(_running(values)[self._edges], axis=1) - inside


def _running(values: Floats) -> Floats:
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, out=totals[1:])
    return totals
