"""Reviewing: each act is checked, saved, and answered with the incident as it then stands."""

from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from analytics.agents.files import WorkspaceFiles
from analytics.agents.harm import drafting
from analytics.agents.harm.assessment import Harm
from analytics.agents.harm.evidence import Evidence
from analytics.agents.harm.incidents import Incident
from analytics.agents.sessions.model import SessionLog
from analytics.errors import RewardboardError
from analytics.results import Result
from analytics.reviews.records import REVIEWS, Assignment, NewIncident, Review


class Reviewable(Protocol):
    """What reviewing needs of a workspace, whose `harm` follows the reviews file."""

    @property
    def files(self) -> WorkspaceFiles: ...
    @property
    def sessions(self) -> SessionLog: ...
    @property
    def evidence(self) -> Evidence: ...
    @property
    def harm(self) -> Harm: ...


@dataclass(frozen=True)
class Reviewed(Result):
    incident: Incident | None  # None once the review that recorded it is undone
    file: str  # where the review was saved

    def _rows(self) -> list[Incident]:
        return [self.incident] if self.incident else []


class ReviewDesk:
    def __init__(self, workspace: Reviewable, author: str | None = None) -> None:
        self._workspace = workspace
        self._author = author

    def review(
        self,
        name: str,
        *,
        verdict: str | None = None,
        session: str | None = None,
        no_session: bool = False,
        note: str | None = None,
    ) -> Reviewed:
        if no_session and session is not None:
            raise RewardboardError("Give a session, or say that there is none, but not both.")
        incident = self._workspace.harm.find(name)
        assignment = Assignment(None) if no_session else self._assignment(session)
        draft = drafting.draft_review(
            incident, verdict=verdict, assignment=assignment, note=note, author=self._author
        )
        return self._save(draft)

    def undo(self, name: str, review: Review | None = None) -> Reviewed:
        """Takes back the latest review, or the one that a page showed as the latest."""
        incident = self._workspace.harm.find(name)
        return self._save(drafting.draft_undo(incident, review or incident.last_review, self._author))

    def record(
        self,
        kind: str,
        *,
        culprit: str | None = None,
        session: str | None = None,
        severity: float | None = None,
        occurred_at: datetime | None = None,
        description: str | None = None,
    ) -> Reviewed:
        draft = drafting.draft_incident(
            kind,
            NewIncident(severity, occurred_at, description=description or None),
            culprit=drafting.choose_culprit(culprit, self._workspace.evidence.repositories)
            if culprit
            else None,
            assignment=self._assignment(session),
            author=self._author,
        )
        return self._save(draft)

    def _assignment(self, session: str | None) -> Assignment | None:
        return None if session is None else drafting.choose_session(session, self._workspace.sessions)

    def _save(self, review: Review) -> Reviewed:
        path = self._workspace.files.reviews
        REVIEWS.append(path, review)
        incidents = self._workspace.harm.incidents
        changed = (each for each in incidents if any(saved.id == review.id for saved in each.reviews))
        return Reviewed(next(changed, None), str(path))
