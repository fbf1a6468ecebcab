"""Metrics, curves and the comparison of two runs."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from analytics.api.core import BoardCore

if TYPE_CHECKING:
    from analytics.signals.comparison import Comparison
    from analytics.signals.curves import Curves
    from analytics.signals.metrics import Runs
    from analytics.store.run import Run


class RunMethods(BoardCore):
    def runs(self) -> Runs:
        """Every metric of every run, summarised over all of its logged values."""
        from analytics.signals.metrics import summarise_runs

        return summarise_runs(self._training_runs())

    def curves(
        self,
        metric: str,
        *,
        points: int = 2000,
        smoothing: float = 0.0,
        steps: tuple[float, float] | None = None,
    ) -> Curves:
        """One metric of each run that logs it, in at most `points` points a run, with its spikes kept.

        A run has a new curve wherever its step goes back. `smoothing`, from 0 to below 1, is the weight of
        an exponential average. `steps` spends all the points on one range.
        """
        from analytics.signals.curves import Curves, View, curve
        from analytics.signals.metrics import runs_with_metric

        view = View(smoothing=smoothing, window=(steps[0], steps[1]) if steps else None)
        runs = runs_with_metric(self._training_runs(), metric)
        return Curves(metric, tuple(line for run in runs for line in curve(run, metric, points, view)))

    def compare(self, a: str | PathLike[str], b: str | PathLike[str]) -> Comparison:
        """Run B less run A: the reward gap by signal, and each outcome. Give a run's name or its path."""
        from analytics.signals.comparison import compare_runs
        from analytics.signals.run_pairs import find_run

        before, after = (find_run(self._training_runs(), asked) for asked in (a, b))
        return compare_runs(before, after)

    def _training_runs(self) -> tuple[Run, ...]:
        if not self._runs:
            self._nothing_usable("No training run was found")
        return self._runs
