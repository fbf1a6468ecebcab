"""Reading the record of which session merged which pull request."""

from collections.abc import Iterable
from dataclasses import dataclass

from analytics.errors import Problem
from analytics.harm.repositories import repo_name
from analytics.harm.shas import parse_sha
from analytics.sources.table import Row, Table


@dataclass(frozen=True, slots=True)
class Merge:
    session: str
    sha: str | None = None
    number: int | None = None
    repo: str | None = None


def read_merges(tables: Iterable[Table]) -> tuple[list[Merge], list[Problem]]:
    merges: list[Merge] = []
    problems: list[Problem] = []
    for table in tables:
        merges += filter(None, map(_merge, table.rows))
        problems += table.problems
    return merges, problems


def _merge(row: Row) -> Merge | None:
    session = row.text("session_id")
    sha = parse_sha(row.text("merge_commit_sha") or "")
    number = (row.text("number") or "").removeprefix("#").removesuffix(".0")
    pull_request = int(number) if number.isdecimal() and len(number) < 10 else None
    if session is None or (sha is None and pull_request is None):
        row.skip("A merge needs a session_id, and a merge_commit_sha or a number.")
        return None
    return Merge(session, sha, pull_request, repo_name(row.text("repo") or "") or None)
