"""The signal catalogue."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from analytics.api.core import BoardCore
from analytics.errors import RewardboardError

if TYPE_CHECKING:
    from analytics.signals.catalogue import Signals

_NAME_THE_FIELDS = (
    "If one is there, name its fields under [fields.episodes] in rewardboard.toml, or on the Data page."
)


class SignalMethods(BoardCore):
    def signals(
        self,
        *,
        run: str | None = None,
        tasks: str | Iterable[str] = (),
        first: int | None = None,
        last: int | None = None,
    ) -> Signals:
        """Which reward components fire in each run, how often, for how much, and which teach.

        `tasks`, `first` and `last` narrow it to some tasks or to a range of episodes, numbered from 1.
        """
        from analytics.signals.catalogue import Signals, catalogue
        from analytics.store.episodes import EpisodeFilter

        if not self._runs:
            self._nothing_usable("No training log with a reward was recognised", _NAME_THE_FIELDS)
        if first is not None and last is not None and first > last:
            raise RewardboardError(f"The first episode, {first}, comes after the last, {last}.")
        where = EpisodeFilter(tuple(map(str, [tasks] if isinstance(tasks, str) else tasks)), first, last)
        runs = self._runs if run is None else [self._run(run)]
        return Signals(tuple(catalogue(each, where) for each in runs))
