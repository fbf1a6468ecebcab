"""Reviewing: each act is checked, saved, and answered with the incident as it then stands."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Protocol

from analytics.agents.files import WorkspaceFiles
from analytics.agents.harm import drafting
from analytics.agents.harm.assessment import Harm
from analytics.agents.harm.claims import LEDGER
from analytics.agents.harm.evidence import Evidence
from analytics.agents.harm.incidents import Incident
from analytics.agents.harm.recorded import recorded_claim
from analytics.agents.harm.suspect_groups import suspects_under
from analytics.agents.harm_types import family, incident_id
from analytics.agents.sessions.model import SessionLog
from analytics.errors import RewardboardError
from analytics.results import Result
from analytics.reviews.decision import in_force
from analytics.reviews.records import REJECTED, REVIEWS, Assignment, IncidentEdit, Review

_CHANGES = ("verdict", "assignment", "note", "edit")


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


@dataclass(frozen=True)
class ReviewedGroup(Result):
    """The suspects that one verdict, or its undoing, has changed."""

    incidents: tuple[Incident, ...]
    file: str

    def _rows(self) -> Sequence[Incident]:
        return self.incidents


class Overtaken(RewardboardError):
    """Nothing was saved, because someone else has since decided the same thing."""

    def __init__(self, theirs: Review) -> None:
        super().__init__(f"{theirs.author or 'Someone'} has just reviewed {theirs.incident}.")
        self.theirs = theirs


class Reviewer:
    """`seen` holds the ids of the reviews known to whoever acts. No other review is then overruled."""

    def __init__(
        self, workspace: Reviewable, author: str | None = None, seen: Collection[str] | None = None
    ) -> None:
        self._workspace, self._author, self._seen = workspace, author, seen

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
        return self._save(draft, incident)

    def undo(self, name: str, review: Review | None = None) -> Reviewed:
        """Takes back the latest review, or the one that a page showed as the latest."""
        incident = self._workspace.harm.find(name)
        if (review := review or incident.last_review) is None:
            raise RewardboardError(f"{incident.id} has no review to undo.")
        return self._save(drafting.draft_undo(review, self._author))

    def record(self, said: IncidentEdit, session: str | None = None) -> Reviewed:
        """Recording an incident again corrects it, in the fields that are given."""
        said = drafting.checked(said, self._workspace.evidence.repositories)
        draft = drafting.draft_incident(said, self._assignment(session), self._author)
        known = self._same_as(said)
        if known:
            _check_not_in_ledger(known, said)
        if known and (recorded := recorded_claim(known)):
            given = {name: value for name, value in asdict(said).items() if value is not None}
            edit = replace(recorded_fields(known), **given)
            return self._save(replace(draft, incident=recorded.id, new=None, edit=edit), known)
        incidents = self._workspace.harm.incidents
        if not known and any(claim.id == draft.incident for each in incidents for claim in each.claims):
            # An incident keeps its id when it is edited to another type or culprit.
            draft = replace(draft, incident=incident_id(said.type, secrets.token_hex(6)))
        return self._save(draft)

    def edit(self, name: str, **changes: Any) -> Reviewed:
        """Changes some fields of an `IncidentEdit`. None clears one."""
        incident = self._workspace.harm.find(name)
        if (recorded := recorded_claim(incident)) is None:
            raise RewardboardError(
                f"{incident.id} was not recorded by a reviewer, so it cannot be edited. Change its ledger "
                "entry, or record it with --new and its culprit."
            )
        before = recorded_fields(incident)
        said = drafting.checked(replace(before, **changes), self._workspace.evidence.repositories)
        if (other := self._same_as(said)) and other is not incident:
            raise RewardboardError(f"{other.id} already has that type and culprit. Review that one instead.")
        if not other and len(incident.sources) > 1:
            raise RewardboardError(f"Other sources report {incident.id} too, so its type and culprit stand.")
        _check_not_in_ledger(incident, said, before)
        return self._save(drafting.draft_edit(recorded, said, self._author), incident)

    def reject_group(self, pattern: str, only: Collection[str] | None = None) -> ReviewedGroup:
        """Rejects the suspects under a path, or `only` those of them whose ids a page has shown."""
        suspects = suspects_under(self._workspace.harm.incidents, pattern)
        drafts = [
            replace(drafting.draft_review(each, verdict=REJECTED, author=self._author), group=pattern)
            for each in suspects
            if only is None or each.id in only
        ]
        if not drafts:
            raise RewardboardError(f"No suspect in the queue changes only files that fit {pattern[:80]!r}.")
        return self._save_all(drafts)

    def undo_group(self, pattern: str) -> ReviewedGroup:
        standing = (review for each in self._workspace.harm.incidents for review in in_force(each.reviews))
        drafts = [drafting.draft_undo(review, self._author) for review in standing if review.group == pattern]
        if not drafts:
            raise RewardboardError(f"No group was rejected as {pattern[:80]!r}.")
        return self._save_all(drafts)

    def _same_as(self, said: IncidentEdit) -> Incident | None:
        def is_same(incident: Incident) -> bool:
            shas = sorted(filter(None, (incident.culprit, said.culprit)))
            return (
                len(shas) == 2 and shas[1].startswith(shas[0]) and family(incident.type) == family(said.type)
            )

        return next(filter(is_same, self._workspace.harm.incidents), None)

    def _assignment(self, session: str | None) -> Assignment | None:
        return None if session is None else drafting.choose_session(session, self._workspace.sessions)

    def _save(self, draft: Review, incident: Incident | None = None) -> Reviewed:
        changes = [name for name in _CHANGES if getattr(draft, name) is not None]
        for theirs in reversed(in_force(incident.reviews)) if incident else ():
            is_unseen = self._seen is not None and theirs.id not in self._seen
            if is_unseen and any(getattr(theirs, name) is not None for name in changes):
                raise Overtaken(theirs)
        saved = self._save_all([draft])
        return Reviewed(next(iter(saved.incidents), None), saved.file)

    def _save_all(self, drafts: Sequence[Review]) -> ReviewedGroup:
        path, ids = self._workspace.files.reviews, {draft.id for draft in drafts}
        REVIEWS.append(path, *drafts)
        incidents = self._workspace.harm.incidents
        changed = (each for each in incidents if any(saved.id in ids for saved in each.reviews))
        return ReviewedGroup(tuple(changed), str(path))


def recorded_fields(incident: Incident) -> IncidentEdit:
    """What the reviewer said of an incident, without the defaults that fill in the rest."""
    claim = recorded_claim(incident) or incident.claims[0]
    return IncidentEdit(claim.type, claim.culprit, claim.severity, claim.occurred_at, claim.description)


def _check_not_in_ledger(incident: Incident, said: IncidentEdit, before: IncidentEdit | None = None) -> None:
    """The ledger outranks a reviewer, so such a correction would be saved and change nothing."""
    for entry in (claim for claim in incident.claims if claim.source == LEDGER):
        for name, word in (("severity", "severity"), ("occurred_at", "date"), ("description", "description")):
            stated = getattr(entry, name)
            if stated is not None and getattr(said, name) not in (None, stated, getattr(before, name, None)):
                place = f"{entry.file}:{entry.line}"
                raise RewardboardError(f"The ledger gives the {word} of {incident.id}. Change it at {place}.")
