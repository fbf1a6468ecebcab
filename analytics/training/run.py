"""One training run."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from analytics.database import Database
from analytics.memo import Memo
from analytics.store.episodes import Episodes
from analytics.store.log import Log
from analytics.store.metrics import Metrics


class Run:
    """`sources` has a log for each file; in `logs`, the files of one producer have been merged."""

    def __init__(
        self, name: str, folder: Path, logs: Sequence[Log], sources: Sequence[Log], db: Database
    ) -> None:
        self.name, self.folder, self.db = name, folder, db
        self.logs, self.sources = tuple(logs), tuple(sources)
        self.files = tuple(log.table.members[0].file.path for log in sources)
        self.memo = Memo()
        # Components say the most about a reward, and episodes more than their means by step.
        main = max(
            logs,
            key=lambda log: (bool(log.roles.components), bool(log.roles.total), log.roles.unit != "step"),
        )
        self.settings, self.format = main.settings, main.roles.format
        self.episodes = Episodes(main, db) if main.roles.total or main.roles.components else None

    @cached_property
    def metrics(self) -> Metrics:
        return Metrics(self.logs, self.db)

    def cached(self, key: str, compute: Callable[[], bytes]) -> bytes:
        """A slow result, kept on disk for as long as the run's rows and their meaning stay the same."""
        members = [member for log in self.logs for member in log.table.members]
        state = [[part.name for member in members for part in member.parts], [log.roles for log in self.logs]]
        return members[0].file.entry.remember(f"{key} {state}", compute)

    def __repr__(self) -> str:
        return f"Run({self.name!r})"
