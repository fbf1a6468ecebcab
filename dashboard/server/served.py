"""What this process serves: one board, kept current for every tab."""

from __future__ import annotations

import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING

from analytics.errors import RewardboardError

if TYPE_CHECKING:
    from analytics.board import Board
    from analytics.live import LiveBoard


class Served:
    """Loads on a thread of its own, so that any tab can show the progress and none can cut a load short."""

    def __init__(self, live: LiveBoard, *, mark: str = "", may_review: bool = True) -> None:
        self.mark = mark  # shown on every page, to say that the data is synthetic
        self.may_review = may_review
        self.progress: tuple[str, float] | None = None
        self._live = live
        self._lock = threading.Lock()
        self._loading: Future[Board] | None = None

    def refresh(self) -> Future[Board]:
        """The board as the files now stand. Callers that overlap share one load."""
        with self._lock:
            if self._loading is None or self._loading.done():
                self._loading = Future()
                self.progress = None
                threading.Thread(target=self._load, args=(self._loading,), daemon=True).start()
            return self._loading

    def _load(self, loading: Future[Board]) -> None:
        try:
            loading.set_result(self._live.current(progress=self._note_progress))
        except Exception as error:
            loading.set_exception(error)

    def _note_progress(self, label: str, fraction: float) -> None:
        self.progress = (label, fraction)


_served: Served | None = None


def install(served: Served) -> None:
    global _served
    _served = served


def served() -> Served:
    if _served is None:
        raise RewardboardError("Start the dashboard with the rewardboard command, not with streamlit run.")
    return _served
