"""Tracing incidents must take time in proportion to the sessions, entries and CI runs."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from benchmarks.harness import REWARDBOARD, Ratio, empty_cache, time_process

_START = 1_700_000_000
_SESSION_SECONDS = 600


def measure(scratch: Path) -> list[Ratio]:
    small, large = (
        time_process(
            [*REWARDBOARD, "incidents", write_workspace(scratch / str(count), count), "--json"],
            before=empty_cache,
        )
        for count in (10_000, 100_000)
    )
    work = "incidents of 100,000 sessions, 5,000 entries and 100,000 CI runs, against a tenth of each"
    return [Ratio(work, large, small, times_as_long=12)]


def write_workspace(root: Path, sessions: int) -> Path:
    """Synthetic: each session has one commit and one CI run, and every twentieth has a ledger entry."""
    commits = [
        (n, hashlib.sha1(b"%d" % n).hexdigest(), _START + n * _SESSION_SECONDS) for n in range(sessions)
    ]
    types = ("revert", "ci-break", "human-flag", "rollback", "silent-regression", "scope-violation")
    _write(
        root / "state/sessions/session-records.jsonl",
        (
            {
                "session_id": sha[-4:],
                "timestamp": time,
                "duration_seconds": _SESSION_SECONDS - 1,
                "category": f"category-{n % 7}",
                "outcome": "productive",
                "deliverables": [sha[:10], f"PR #{n}"],
            }
            for n, sha, time in commits
        ),
    )
    _write(
        root / "state/harm-incidents.jsonl",
        (
            {
                "harm_type": types[n // 20 % 6],
                "sha": sha[:12],
                "occurred_at": time,
                "detected_at": time + n % 977 * 200,
            }
            for n, sha, time in commits[::20]
        ),
    )
    _write(
        root / "state/ci-runs.jsonl",
        (
            {
                "conclusion": "failure" if sha < "08" else "success",
                "createdAt": time,
                "workflowName": f"workflow-{n % 40}",
                "headBranch": "main",
                "headSha": sha,
            }
            for n, sha, time in commits
        ),
    )
    return root


def _write(path: Path, records: Iterable[object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
