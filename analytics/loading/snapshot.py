"""Everything under the paths given, as it stood at one moment."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from analytics.agents.discovery import group_workspaces
from analytics.agents.files import WorkspaceFiles
from analytics.agents.workspace import Workspace
from analytics.database import Database
from analytics.errors import Problem
from analytics.files import FoundFile, Listing, Stamp, list_files, stamps
from analytics.loading.repository_files import committed_files, is_fixture
from analytics.loading.request import Request
from analytics.producers.kinds import Kind, Probe, probe_file
from analytics.store import cache
from analytics.store.settings_files import SettingsFinder
from analytics.store.training_file import TrainingFile, read_training_file, unmatched_settings
from analytics.training.assembly import assemble_runs

if TYPE_CHECKING:
    from analytics.training.run import Run

Progress = Callable[[str, float], None]


@dataclass
class Snapshot:
    request: Request
    listing: Listing
    db: Database
    probes: dict[FoundFile, Probe | None] = field(default_factory=dict)
    training_files: dict[Path, TrainingFile] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)
    workspaces: list[Workspace] = field(default_factory=list)
    fixtures: Counter[Path] = field(default_factory=Counter)  # how many were passed over in each repository
    project_files: set[str] = field(
        default_factory=set
    )  # committed JSON, not worth a word unless it is a log
    # Files that matter and that the listing leaves out: settings, reviews and each repository's refs.
    watched: dict[Path, Stamp | None] = field(default_factory=dict)

    @property
    def problems(self) -> list[Problem]:
        unreadable = [probe.problem for probe in self.probes.values() if probe and probe.problem]
        in_logs = [problem for file in self.training_files.values() for problem in file.problems]
        in_logs += unmatched_settings(list(self.training_files.values()))
        in_logs += (problem for run in self.runs for problem in run.problems)
        quiet = self.project_files - {str(path) for path, file in self.training_files.items() if file.used}
        return [each for each in (*self.listing.problems, *unreadable, *in_logs) if each.file not in quiet]

    def is_current(self) -> bool:
        if self.db.lost_a_part or stamps(self.watched) != tuple(self.watched.values()):
            return False
        return _list(self.request) == self.listing


def take_snapshot(
    request: Request, progress: Progress | None = None, earlier: Snapshot | None = None
) -> Snapshot:
    """What has not changed since `earlier` is carried over, with the results that it remembers."""
    listing = _list(request)
    if earlier is None or earlier.db.lost_a_part:
        earlier = Snapshot(request, Listing(), Database())
    snapshot = Snapshot(request, listing, earlier.db)
    finder = SettingsFinder(request.config, request.edits, request.flags)
    committed = committed_files(request.paths)
    for found in listing.files:
        if found.path in committed and not found.named:
            if is_fixture(found):
                snapshot.fixtures[found.given] += 1
                continue
            if found.path.suffix == ".json":
                snapshot.project_files.add(str(found.path))
        settings, known = finder.for_folder(found.path.parent), earlier.probes.get(found)
        is_known = found in earlier.probes and (known is None or known.settings == settings)
        snapshot.probes[found] = known if is_known else probe_file(found, settings)
    probes = [probe for probe in snapshot.probes.values() if probe]
    _read_training_files(snapshot, [probe for probe in probes if probe.kind == Kind.TABLE], earlier, progress)
    logs = [log for file in snapshot.training_files.values() for log in file.used]
    cached = [file.cached for file in snapshot.training_files.values() if file.cached]
    snapshot.runs = assemble_runs(logs, snapshot.db, set(request.paths), earlier.runs, cached)
    for files in group_workspaces(probes, request.paths, request.repos, finder, request.reviews):
        snapshot.workspaces.append(_workspace(files, snapshot, earlier))
    watched = [
        *finder.candidates(),
        *(path for each in snapshot.workspaces for path in each.files.review_files),
    ]
    snapshot.watched |= zip(watched, stamps(watched), strict=True)
    return snapshot


def _list(request: Request) -> Listing:
    return list_files(request.paths, never=cache.cache_root())


def _read_training_files(
    snapshot: Snapshot, probes: Sequence[Probe], earlier: Snapshot, progress: Progress | None
) -> None:
    total, done, has_written = sum(probe.found.stamp.size for probe in probes) or 1, 0, False

    def advance(offset: int) -> None:
        if progress:
            progress(f"Reading {probe.path.name}", (done + min(offset, probe.found.stamp.size)) / total)

    for probe in probes:
        file = earlier.training_files.get(probe.path)
        if (file is None or file.probe is not probe) and probe.dialect:
            file = read_training_file(
                probe, probe.dialect, snapshot.db, advance, file.cached if file else None
            )
            has_written |= bool(file.cached and file.cached.bytes_read)
        if file:
            snapshot.training_files[probe.path] = file
        done += probe.found.stamp.size
    if has_written:
        in_use = {file.cached.entry.folder for file in snapshot.training_files.values() if file.cached}
        cache.trim(cache.cache_root(), in_use)


def _workspace(files: WorkspaceFiles, snapshot: Snapshot, earlier: Snapshot) -> Workspace:
    refs = [path for repo in files.repos for path in _ref_places(repo)]
    snapshot.watched |= zip(refs, stamps(refs), strict=True)
    same = next(
        (
            each
            for each in earlier.workspaces
            if each.name == files.name and each.files.as_read == files.as_read
        ),
        None,
    )
    if same is None or any(snapshot.watched[path] != earlier.watched.get(path) for path in refs):
        return Workspace(files)
    own = set(files.paths)
    changed = any(found.path in own and found not in earlier.probes for found in snapshot.probes)
    return Workspace(files) if changed else same.rescored(files)


def _ref_places(repo: Path) -> Iterator[Path]:
    """Git moves a branch by renaming a file, which changes the folder that holds it."""
    for git in (repo / ".git", repo):
        yield from (git / name for name in ("HEAD", "packed-refs", "refs/notes"))
        for branches in (git / "refs/heads", git / "refs/remotes/origin"):
            yield from (branches, branches / "entire/checkpoints")
