"""Findings: what is wrong with the reward."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from analytics.api.core import BoardCore

if TYPE_CHECKING:
    from analytics.findings.model import Findings


class FindingMethods(BoardCore):
    def check(
        self,
        *,
        fail_on: str | Sequence[str] = "error",
        progress: Callable[[str, float], object] | None = None,
    ) -> Findings:
        """Runs every rule over every run and workspace, and gives the findings, worst first.

        The result's `failed` is true when a finding meets `fail_on`: a severity (`"error"`, `"warning"`
        or `"note"`, each taking in the worse ones), a rule's id, or a list of these. `progress` is called
        with a label and the fraction done.
        """
        from analytics.findings.engine import check

        if not self._runs and not self._workspaces:
            self._nothing_usable("No training log or agent record was found")
        return check(
            self._runs, self._workspaces, [fail_on] if isinstance(fail_on, str) else fail_on, progress
        )
