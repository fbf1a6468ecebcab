"""A board that follows its files as they change."""

import threading
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from analytics.board import Board
from analytics.loading import saved_settings
from analytics.loading.request import PathLike, Paths, make_request
from analytics.loading.snapshot import Progress, Snapshot, take_snapshot

_LEAST_SECONDS_BETWEEN_LOOKS = 1.0
_LEAST_SECONDS_BETWEEN_REMOTE_LOOKS = 10.0  # each listing is a paid request
_SHARE_OF_TIME_LOOKING = 0.1


class LiveBoard:
    def __init__(
        self,
        paths: Paths = (),
        *,
        repos: Paths = (),
        workspace: str | None = None,
        config: PathLike | None = None,
        reviews: PathLike | None = None,
        reward: str | None = None,
        outcomes: str | Iterable[str] = (),
    ) -> None:
        self._request = make_request(paths, repos, workspace, config, reviews, reward, outcomes)
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._board: Board | None = None
        self._next_look = 0.0
        is_remote = bool(self._request.addresses)
        self._least_pause = _LEAST_SECONDS_BETWEEN_REMOTE_LOOKS if is_remote else _LEAST_SECONDS_BETWEEN_LOOKS

    def current(self, progress: Progress | None = None) -> Board:
        """The same object for as long as nothing changes. Raises RewardboardError rather than go stale."""
        with self._lock:
            if self._board is None or not self._is_current():
                self._board = None
                self._snapshot = take_snapshot(self._request, progress, self._snapshot)
                self._board = Board(self._snapshot)
                self._next_look = time.monotonic() + self._least_pause
            return self._board

    def settings_files(self, edits: Mapping[str, Any]) -> list[Path]:
        """Where these edits could be saved, as of the last load."""
        return saved_settings.files_for(self._snapshot, edits) if self._snapshot else []

    def save_settings(self, path: Path, edits: Mapping[str, Any]) -> None:
        saved_settings.save(path, edits)
        self._next_look = 0.0

    def _is_current(self) -> bool:
        started = time.monotonic()
        if self._snapshot is None or self._snapshot.db.lost_a_part:
            return False
        if started < self._next_look:
            return True
        is_current = self._snapshot.is_current()
        pause = max(self._least_pause, (time.monotonic() - started) / _SHARE_OF_TIME_LOOKING)
        self._next_look = time.monotonic() + pause
        return is_current
