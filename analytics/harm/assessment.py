"""Incidents and grades, once the reviews have had their say."""

from dataclasses import dataclass

from analytics.errors import Problem
from analytics.harm.evidence import Evidence
from analytics.harm.grades import Grades, grade_sessions
from analytics.sessions.model import SessionLog
from analytics.settings.model import DEFAULT_GRADE_WEIGHTS
from analytics.sources.workspace_files import WorkspaceFiles


@dataclass(frozen=True)
class Harm:
    grades: Grades
    incidents: tuple[()] = ()
    problems: tuple[Problem, ...] = ()


def assess_harm(files: WorkspaceFiles, sessions: SessionLog, evidence: Evidence) -> Harm:
    weights = files.settings.grade_weights or DEFAULT_GRADE_WEIGHTS
    return Harm(grade_sessions(sessions.sessions, weights=weights))
