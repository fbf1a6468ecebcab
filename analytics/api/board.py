"""`load`, and the `Board` that it returns."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from analytics.api.bandit import BanditMethods
from analytics.api.findings import FindingMethods
from analytics.api.frames import as_files
from analytics.api.lessons import LessonMethods
from analytics.api.runs import RunMethods
from analytics.api.safety import SafetyMethods
from analytics.api.signals import SignalMethods
from analytics.api.snapshot import Progress, Request, Snapshot, take_snapshot
from analytics.api.sources import SourceMethods
from analytics.api.sql import SqlMethods
from analytics.errors import RewardboardError
from analytics.sources.walk import absolute
from analytics.sources.workspace_files import REVIEWS_FILE

if TYPE_CHECKING:
    import pandas as pd

    from analytics.api.frames import Input

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


class Board(
    SourceMethods,
    SignalMethods,
    RunMethods,
    BanditMethods,
    SafetyMethods,
    LessonMethods,
    FindingMethods,
    SqlMethods,
):
    """Loaded logs, with a method for each command. Make one with `rewardboard.load`."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        # A table that was not understood is still worth opening: the Data page helps to name its fields.
        has_rows = any(file.cached and file.cached.rows for file in snapshot.training_files.values())
        is_awaited = any(
            file.cached and file.cached.manifest.awaiting for file in snapshot.training_files.values()
        )
        if not (self._runs or self._workspaces or has_rows or is_awaited):
            self._nothing_usable("No logs could be read" if self.problems else "No logs were found")

    def __repr__(self) -> str:
        return f"<Board of {len(self._runs)} runs and {len(self._workspaces)} workspaces>"


def load(
    paths: Input | Iterable[Input] | Mapping[str, pd.DataFrame] = (),
    *,
    repos: Paths = (),
    workspace: str | None = None,
    config: PathLike | None = None,
    reviews: PathLike | None = None,
    progress: Progress | None = None,
) -> Board:
    """Reads files, folders and DataFrames of episodes or sessions; `{name: DataFrame}` names the runs.

    The keywords are the commands' `--repo`, `--workspace`, `--config` and `--reviews`. `progress` is
    called with a label and the share done. Raises `RewardboardError` if nothing can be read.
    """
    files, only_frames = as_files(paths)
    if only_frames and reviews is None:
        reviews = REVIEWS_FILE  # in the working folder, since a frame has none that lasts
    return Board(take_snapshot(make_request(files, repos, workspace, config, reviews), progress))


def make_request(
    paths: Paths, repos: Paths, workspace: str | None, config: PathLike | None, reviews: PathLike | None
) -> Request:
    request = Request(
        _absolute(paths),
        _absolute(repos),
        workspace,
        absolute(config) if config else None,
        absolute(reviews) if reviews else None,
    )
    if not request.paths and not request.repos:
        raise RewardboardError("Give at least one file or folder of logs.")
    for repo in request.repos:
        if not repo.is_dir():
            raise RewardboardError(f"The repository {repo} does not exist, or is not a folder.")
    return request


def _absolute(paths: Paths) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(map(absolute, [paths] if isinstance(paths, str | os.PathLike) else paths)))
