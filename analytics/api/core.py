"""What every area of `Board` stands on: its runs, its workspaces and its problems."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

from analytics.errors import Problem, RewardboardError
from analytics.memo import Memo

if TYPE_CHECKING:
    from analytics.api.snapshot import Snapshot
    from analytics.store.run import Run
    from analytics.workspace import Workspace

_MOST_NAMES_LISTED = 12


class BoardCore:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._memo = Memo()
        self._runs: tuple[Run, ...] = tuple(snapshot.runs)
        self._workspaces: tuple[Workspace, ...] = tuple(snapshot.workspaces)
        if (chosen := snapshot.request.workspace) is not None:
            names = [workspace.name for workspace in self._workspaces]
            self._workspaces = tuple(workspace for workspace in self._workspaces if workspace.name == chosen)
            if not self._workspaces:
                raise RewardboardError(f"There is no workspace {chosen!r}; {_choices(names)}.")

    @property
    def problems(self) -> tuple[Problem, ...]:
        """What was skipped or is in doubt. An agent's files are read when first needed, or by `sources()`."""
        of_agents = (problem for workspace in self._workspaces for problem in workspace.problems)
        return tuple(dict.fromkeys([*self._snapshot.problems, *of_agents]))

    def _run(self, name: str) -> Run:
        for run in self._runs:
            if run.name == name:
                return run
        raise RewardboardError(f"There is no run {name!r}; {_choices(run.name for run in self._runs)}.")

    def _workspace(self) -> Workspace:
        if not self._workspaces:
            self._nothing_usable(
                "No session records, incident ledger, CI runs, repository or lessons were found"
            )
        # A workspace often holds a shared library of lessons, which by itself has nothing to judge.
        own = self._workspaces[0].files
        libraries = (other.files for other in self._workspaces[1:])
        if not all(
            other.root.is_relative_to(own.root) and other.paths == other.lessons for other in libraries
        ):
            names = _choices(workspace.name for workspace in self._workspaces)
            raise RewardboardError(
                f"These paths hold several workspaces. Choose one with --workspace: {names}."
            )
        return self._workspaces[0]

    def _nothing_usable(self, lack: str, advice: str = "") -> NoReturn:
        """Ends with what is lacking and, where some file could not be used, why."""
        request = self._snapshot.request
        causes = [str(problem).rstrip(".") for problem in self.problems]
        if not causes:
            raise RewardboardError(
                f"{lack} in {', '.join(map(str, (*request.paths, *request.repos)))}. {advice}".strip()
            )
        more = f" (and {len(causes) - 3:,} more)" if len(causes) > 3 else ""
        raise RewardboardError(f"{lack}: {'; '.join(causes[:3])}{more}.")


def _choices(names: Iterable[str]) -> str:
    listed = list(names)
    more = f" and {len(listed) - _MOST_NAMES_LISTED:,} more" if len(listed) > _MOST_NAMES_LISTED else ""
    return f"the choices are {', '.join(listed[:_MOST_NAMES_LISTED])}{more}" if listed else "none was found"
