"""Turning what a reviewer asks for into a record, or saying what is wrong with it."""

import getpass
import math
import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from analytics.agents.harm.incidents import Incident
from analytics.agents.harm.repositories import Repositories
from analytics.agents.harm_types import harm_type, incident_id
from analytics.agents.sessions.model import Session, SessionLog
from analytics.agents.shas import parse_sha
from analytics.errors import RewardboardError
from analytics.reviews.records import CONFIRMED, VERDICTS, Assignment, NewIncident, Review

LONGEST_TEXT = 10_000
_LONGEST_NAME = 200


def draft_review(
    incident: Incident,
    *,
    verdict: str | None = None,
    assignment: Assignment | None = None,
    note: str | None = None,
    author: str | None = None,
) -> Review:
    if verdict not in (None, *VERDICTS):
        raise RewardboardError(f"The verdict must be one of {', '.join(VERDICTS)}, but is {verdict!r}.")
    if verdict is None and assignment is None and note is None:
        raise RewardboardError("A review needs a verdict, a session or a note.")
    blank = _blank(incident.id, incident.type, incident.culprit, author)
    return replace(blank, verdict=verdict, assignment=assignment, note=_bounded("note", note, LONGEST_TEXT))


def draft_undo(incident: Incident, review: Review | None, author: str | None) -> Review:
    if review is None:
        raise RewardboardError(f"{incident.id} has no review to undo.")
    return replace(_blank(incident.id, incident.type, incident.culprit, author), undoes=review.id)


def draft_incident(
    kind: str, new: NewIncident, *, culprit: str | None, assignment: Assignment | None, author: str | None
) -> Review:
    """Whoever records an incident has seen it, so it starts out confirmed."""
    kind = _bounded("type", harm_type(kind), _LONGEST_NAME) or ""
    if not kind:
        raise RewardboardError("An incident needs a type, such as human-flag.")
    if not (culprit or assignment or new.description):
        raise RewardboardError("An incident needs a culprit, a session or a description.")
    if new.severity is not None and not 0 <= new.severity < math.inf:
        raise RewardboardError(f"The severity must be a number of 0 or more, but is {new.severity}.")
    _bounded("description", new.description, LONGEST_TEXT)
    blank = _blank(incident_id(kind, culprit or secrets.token_hex(6)), kind, culprit, author)
    return replace(blank, verdict=CONFIRMED, assignment=assignment, new=new)


def choose_culprit(text: str, repositories: Repositories) -> str:
    """The full SHA where git knows it. An unknown one stands, since its repository may not be loaded."""
    sha = parse_sha(text)
    if sha is None:
        raise RewardboardError(f"The culprit must be a commit SHA of 4 to 64 digits, but is {text[:70]!r}.")
    meanings = repositories.meanings(sha)
    if len(meanings) > 1:
        raise RewardboardError(
            f"{sha} could be {' or '.join(each[:12] for each in meanings[:4])}. Give more digits."
        )
    return meanings[0] if meanings else sha


def choose_session(name: str, log: SessionLog) -> Assignment:
    """The session with an id, or with `id@time` where several bear it. Any start of the time will do."""
    name = name.strip()
    if name and not log.sessions:
        return Assignment(_bounded("session", name, _LONGEST_NAME))
    id_, when = (name, "") if name in log.positions or "@" not in name else name.rsplit("@", 1)
    namesakes = [log.sessions[position] for position in log.positions.get(id_, ())]
    if not namesakes:
        raise RewardboardError(f"None of the {len(log.sessions):,} sessions has the id {id_[:80]!r}.")
    when = when.replace(" ", "T").replace("Z", "+00:00")
    fitting = [each for each in namesakes if (each.time.isoformat() if each.time else "").startswith(when)]
    if len(fitting) != 1:
        raise RewardboardError(f"Name the session with its time, as one of {_choices(fitting or namesakes)}.")
    return Assignment(id_, fitting[0].time)


def session_name(id_: str, time: datetime | None) -> str:
    """What `choose_session` reads back as this very session."""
    return f"{id_}@{time.isoformat()}" if time else id_


def _choices(sessions: Sequence[Session]) -> str:
    return ", ".join(session_name(session.id, session.time) for session in sessions[-8:])


def _blank(incident: str, kind: str, culprit: str | None, author: str | None) -> Review:
    now = datetime.now(UTC).replace(microsecond=0)
    author = _bounded("author", author, _LONGEST_NAME) or login_name()
    return Review(secrets.token_hex(8), now, author, incident, kind, culprit)


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def _bounded(field: str, text: str | None, longest: int) -> str | None:
    if text is not None and len(text) > longest:
        raise RewardboardError(f"The {field} may have up to {longest:,} characters, but has {len(text):,}.")
    return text and text.strip()
