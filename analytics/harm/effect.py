"""What one incident does to the grades of its session."""

from collections.abc import Mapping
from dataclasses import dataclass

from analytics.harm.assessment import Harm
from analytics.harm.evidence import Evidence
from analytics.harm.grades import grade_sessions
from analytics.harm.incidents import Incident
from analytics.sessions.model import SessionLog


@dataclass(frozen=True)
class GradeEffect:
    """Each pair is the grade without the incident, then with it. NaN is missing."""

    harm: tuple[float, float]
    combined: tuple[float, float]
    others: int  # the session's other incidents that count


def grade_effect(
    incident: Incident, harm: Harm, sessions: SessionLog, evidence: Evidence, weights: Mapping[str, float]
) -> GradeEffect | None:
    """None when the incident has no session in the log."""
    if incident.position is None:
        return None
    others = [
        each.severity for each in harm.of_session(incident.position) if each.counts and each.id != incident.id
    ]
    severities = {1: sum(others) + incident.severity} | ({0: sum(others)} if others else {})
    twice = [sessions.sessions[incident.position]] * 2
    grades = grade_sessions(twice, weights=weights, severities=severities, searched=evidence.searched)
    return GradeEffect(tuple(grades.harm.tolist()), tuple(grades.combined.tolist()), len(others))
