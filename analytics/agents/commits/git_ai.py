"""git-ai's notes: which session wrote which lines, then `---`, then each session's tool, id and model."""

import re
from collections import Counter
from collections.abc import Iterable

import orjson

from analytics.agents.commits.model import BY_NOTE, Mark, Marks, NamedSession
from analytics.agents.commits.signatures import agent_name, known
from analytics.agents.harm.git import GitHistory
from analytics.agents.harm.git.objects import list_blobs, read_blobs, refs_like
from analytics.agents.harm.git.program import Git
from analytics.errors import Problem
from analytics.store.derived import derived

FETCH_NOTES = "git fetch origin refs/notes/ai:refs/notes/ai"

_DIVIDER = re.compile(rb"^---\r?$", re.MULTILINE)
_ATTESTATION = re.compile(rb"^  (\w+)(?:::\w+)? ([\d,-]+)", re.MULTILINE)
_RANGE = re.compile(rb"(\d{1,9})(?:-(\d{1,9}))?")
_IN_USE = re.compile(r"(?<![\w-])git[-_]ai(?![a-z])", re.IGNORECASE)


def read_notes(history: GitHistory, git: Git, marks: Marks) -> None:
    tips = refs_like(git, "refs/notes/ai", "refs/notes/ai-remote")
    if not tips and (_mentions_git_ai(history) or (git.directory / "ai").is_dir()):
        message = f"it seems to use git-ai, but its notes were not fetched; `{FETCH_NOTES}` brings them"
        marks.problems.append(Problem(str(history.path), None, message))
    listed = (entry for tip in reversed(tips) for entry in list_blobs(git, tip).items())
    notes = {sha: blob for path, blob in listed if history.get(sha := path.replace("/", ""))}
    if not notes:
        return
    # Notes can hold whole conversations, and so run to gigabytes.
    read = derived(
        history.path, "git-ai notes", notes, lambda: list(map(note_sessions, read_blobs(git, notes.values())))
    )
    unread = [sha for sha, sessions in zip(notes, read, strict=True) if sessions is None]
    for sha, sessions in zip(notes, read, strict=True):
        if sessions:
            evidence = "Its git-ai note gives the session the most lines"
            marks.by_sha[sha] = Mark(BY_NOTE, evidence, tuple(sessions[:1]), tuple(sessions[1:]))
    if unread:
        message = (
            f"git-ai notes that are missing or damaged ({len(unread):,}, as on {unread[0][:9]}) were skipped"
        )
        marks.problems.append(Problem(str(history.path), None, message))


def note_sessions(note: bytes) -> list[NamedSession] | None:
    """None for a damaged note."""
    try:
        return _by_lines(note)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None


def _by_lines(note: bytes) -> list[NamedSession]:
    """The sessions that wrote some line, by how many. A note may list others, whose lines did not last."""
    attestations, metadata = _DIVIDER.split(note, maxsplit=1)
    document = orjson.loads(metadata)
    records = (document.get("prompts") or {}) | (document.get("sessions") or {})
    lines: Counter[str] = Counter()
    sessions: dict[str, NamedSession] = {}
    for key, ranges in _ATTESTATION.findall(attestations):
        if record := records.get(key.decode()):
            who = record["agent_id"]
            id_ = who["id"].strip() or key.decode()
            sessions[id_] = NamedSession(id_, agent_name(who.get("tool")), known(who.get("model")))
            lines[id_] += sum(int(last or first) - int(first) + 1 for first, last in _RANGE.findall(ranges))
    return [sessions[id_] for id_, _ in lines.most_common()]


def _mentions_git_ai(history: GitHistory) -> bool:
    paths: Iterable[str] = {change[0] for changes in history.changes.values() for change in changes}
    texts = (*history.names, *paths, *(commit.subject for commit in history.commits))
    return bool(_IN_USE.search("\n".join(texts)))
