"""Reading a workspace's session records, journals and saved bandit state into one log."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from analytics.errors import Problem
from analytics.sessions.journals import attach_journals, sessions_from_journals
from analytics.sessions.model import Session, SessionLog
from analytics.sessions.records import RecordReader
from analytics.sessions.saved_state import read_saved_state
from analytics.settings import Settings
from analytics.sources.table import read_table
from analytics.sources.workspace_files import WorkspaceFiles

_EARLIEST = datetime.min.replace(tzinfo=UTC)


def read_sessions(files: WorkspaceFiles) -> SessionLog:
    """Never raises: whatever cannot be read is in the log's `problems`."""
    records = _Records()
    for path in sorted(files.sessions, key=_precedence):
        records.read(path, files.settings_for(path))
    problems = records.problems
    if files.sessions:
        sessions = attach_journals(_in_time_order(records.kept.values()), files, problems)
    else:
        sessions = _in_time_order(sessions_from_journals(files, problems))
    categories = {session.category for session in sessions if session.category is not None}
    state = read_saved_state(files.bandit_states, categories, problems)
    return SessionLog(tuple(sessions), tuple(problems), state, records.duplicates, records.skipped)


def _precedence(path: Path) -> tuple[bool, str]:
    """Archives are read first, so that the main file's rows replace theirs."""
    return "archive" not in path.name.lower(), str(path)


@dataclass
class _Records:
    kept: dict[Hashable, Session] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    duplicates: int = 0
    skipped: dict[str, int] = field(default_factory=dict)

    def read(self, path: Path, settings: Settings) -> None:
        table = read_table(path, settings)
        reader = RecordReader(table, settings.session_fields)
        for number, row in enumerate(table.rows, start=1):
            if reader.is_duplicate(row):
                self.duplicates += 1
                # An archive may still hold the row from before it was marked.
                copy = reader.session(row, number)
                if copy and (old := self.kept.get((copy.id, copy.time))) and old.file != copy.file:
                    del self.kept[copy.id, copy.time]
            elif session := reader.session(row, number):
                key: Hashable = (session.id, session.time)
                # In other bandits' logs an id may be a visit, with several pulls in one second.
                if settings.session_fields or not reader.has_id(row):
                    key = (session.file, number) if not _is_gptme_file(path) else key
                self._keep(key, session)
        self.problems += table.problems
        self.skipped[str(path)] = table.skipped

    def _keep(self, key: Hashable, session: Session) -> None:
        earlier = self.kept.get(key)
        if earlier and earlier.file == session.file and session.time is None:
            key, earlier = (session.file, len(self.kept), session.line), None  # colliding ids, no times
        if earlier:
            self.duplicates += 1
        if earlier and earlier.file == session.file:
            message = f"Session {session.id} is logged again with the same time; this later row counts."
            self.problems.append(Problem(session.file, session.line, message))
        self.kept[key] = session


def _is_gptme_file(path: Path) -> bool:
    return path.name.lower().startswith("session-records")


def _in_time_order(sessions: Iterable[Session]) -> list[Session]:
    placed = []
    latest: dict[str, datetime] = {}
    for session in sessions:
        latest[session.file] = session.time or latest.get(session.file, _EARLIEST)
        placed.append((latest[session.file], session))
    placed.sort(key=lambda pair: pair[0])
    return [session for _, session in placed]
