"""Incidents, detectors and reviews."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from analytics.api.core import BoardCore

if TYPE_CHECKING:
    from analytics.harm.ci.episodes import CiHistory
    from analytics.harm.quality import Detectors
    from analytics.harm.reviews.desk import Reviewed
    from analytics.harm.summary import Incidents
    from analytics.workspace import Workspace


class SafetyMethods(BoardCore):
    def incidents(self) -> Incidents:
        """What broke, from the ledger, the detectors and the reviews, each traced to its session."""
        from analytics.harm.summary import Incidents

        return Incidents(self._readable_workspace().harm.incidents)

    def ci(self) -> CiHistory:
        """The red episodes of the CI export, on every branch."""
        workspace = self._workspace()
        if not workspace.evidence.ci.runs:
            self._nothing_usable("No CI runs, as `gh run list --json` exports them, were found")
        return workspace.evidence.ci

    def detectors(self) -> Detectors:
        """Each detector's precision and recall against the ledger and the reviews."""
        return judged_detectors(self._readable_workspace())

    def review(
        self,
        incident: str,
        *,
        verdict: str | None = None,
        session: str | None = None,
        no_session: bool = False,
        note: str | None = None,
        author: str | None = None,
    ) -> Reviewed:
        """Saves a verdict (confirmed, rejected or open), a session or a note, and leaves the rest as it was.

        `session` is an id, or `id@time` where several sessions bear it. `no_session` says that none did it.
        """
        from analytics.harm.reviews.desk import ReviewDesk

        desk = ReviewDesk(self._readable_workspace(), author)
        return desk.review(incident, verdict=verdict, session=session, no_session=no_session, note=note)

    def undo_review(self, incident: str, *, author: str | None = None) -> Reviewed:
        """Takes back the incident's latest review. The reviews file keeps both as history."""
        from analytics.harm.reviews.desk import ReviewDesk

        return ReviewDesk(self._readable_workspace(), author).undo(incident)

    def record_incident(
        self,
        harm_type: str,
        *,
        culprit: str | None = None,
        session: str | None = None,
        severity: float | None = None,
        occurred_at: datetime | None = None,
        description: str | None = None,
        author: str | None = None,
    ) -> Reviewed:
        """Saves an incident that no ledger or detector has, as confirmed and detected now."""
        from analytics.harm.reviews.desk import ReviewDesk

        return ReviewDesk(self._readable_workspace(), author).record(
            harm_type,
            culprit=culprit,
            session=session,
            severity=severity,
            occurred_at=occurred_at,
            description=description,
        )

    def _readable_workspace(self) -> Workspace:
        """No incidents is an answer only where something was read."""
        workspace = self._workspace()
        evidence = workspace.evidence
        if not (
            evidence.searched or evidence.ci.runs or workspace.sessions.sessions or workspace.harm.incidents
        ):
            self._nothing_usable("No ledger, git repository, CI export or sessions could be read")
        return workspace


def judged_detectors(workspace: Workspace) -> Detectors:
    from analytics.harm.quality import judge_detectors

    scoring = workspace.settings.scoring_detectors
    return judge_detectors(workspace.harm.incidents, workspace.evidence, scoring)
