"""Everything about harm that does not depend on reviews."""

from dataclasses import dataclass

from analytics.errors import Problem
from analytics.sessions.model import SessionLog
from analytics.sources.workspace_files import WorkspaceFiles


@dataclass(frozen=True)
class Evidence:
    problems: tuple[Problem, ...] = ()


def gather_evidence(files: WorkspaceFiles, sessions: SessionLog) -> Evidence:
    return Evidence()
