"""The revert detector."""

import re
from dataclasses import dataclass
from typing import Literal

from analytics.harm.git.commits import Commit
from analytics.harm.git.history import History

Form = Literal["sha", "pull-request", "subject", "diff", "tree", "silent-diff"]


@dataclass(frozen=True)
class Revert:
    fix: Commit
    culprit: Commit
    undone: tuple[Commit, ...]  # the culprit first, then whatever else went with it, newest first
    harm_type: Literal["revert", "rollback"]
    form: Form
    evidence: str
    needs_confirmation: bool = False
    relanded_by: Commit | None = None


def find_reverts(history: History) -> list[Revert]:
    """One revert for each culprit, in the order of their fixes."""
    reverts: dict[str, Revert] = {}
    for fix in history.commits:
        for sha in re.findall(r"This reverts commit (\w+)", fix.message):
            if culprit := history.get(sha):
                evidence = f"Its message says that it reverts {sha[:7]}."
                reverts.setdefault(sha, Revert(fix, culprit, (culprit,), "revert", "sha", evidence))
    return list(reverts.values())
