"""Sorting an agent's files into workspaces, which are never pooled."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from analytics.agents.files import WorkspaceFiles
from analytics.files import REVIEWS_FILE
from analytics.path_endings import shortest_endings
from analytics.producers.kinds import Kind, Probe, workspace_folder
from analytics.store.settings_files import SettingsFinder

_SESSION_JOURNAL = re.compile(r"/\d{4}-\d\d-\d\d/[^/]+-[^/]+$")


def is_repository(folder: Path) -> bool:
    try:
        is_bare = all((folder / name).exists() for name in ("HEAD", "objects", "refs"))
        return is_bare or (folder / ".git").exists()
    except OSError:
        return False


def group_workspaces(
    probes: Sequence[Probe],
    paths: Sequence[Path],
    repos: Sequence[Path],
    finder: SettingsFinder,
    reviews: Path | None = None,
) -> list[WorkspaceFiles]:
    members = _members_by_root(probes)
    repos_by_root = _repos_by_root(list(members), [path for path in paths if is_repository(path)], repos)
    roots = sorted({*members, *repos_by_root})
    allowed = tuple(path.resolve() for path in paths)
    return [
        _workspace(name, root, members.get(root, []), repos_by_root.get(root, []), allowed, finder, reviews)
        for name, root in zip(shortest_endings([root.parts for root in roots]), roots, strict=True)
    ]


def _members_by_root(probes: Sequence[Probe]) -> dict[Path, list[Probe]]:
    marked = {probe.path: folder.parent for probe in probes if (folder := workspace_folder(probe.found))}
    marked_roots = set(marked.values())
    members: dict[Path, list[Probe]] = defaultdict(list)
    for probe in (probe for probe in probes if not probe.found.named):
        within = (folder for folder in probe.path.parents if folder.is_relative_to(probe.found.given))
        root = marked.get(probe.path) or next((folder for folder in within if folder in marked_roots), None)
        members[root or probe.path.parent].append(probe)
    if named := [probe for probe in probes if probe.found.named]:
        # The root does not depend on the order of the arguments, or reviews would seem to come and go.
        named.sort(key=lambda probe: (list(Kind).index(probe.kind), probe.path))
        roots = [marked[probe.path] for probe in named if probe.path in marked]
        roots += list(members) if len(members) == 1 else []
        members[roots[0] if roots else named[0].path.parent] += named
    # Notes in a folder that happens to be called `journal` make no workspace, unless they are all there is.
    logged = {root: held for root, held in members.items() if any(item.kind != Kind.JOURNAL for item in held)}
    return logged or {root: held for root, held in members.items() if any(map(_is_session_journal, held))}


def _is_session_journal(probe: Probe) -> bool:
    return probe.found.named or bool(_SESSION_JOURNAL.search(probe.path.as_posix()))


def _repos_by_root(roots: list[Path], found: Sequence[Path], given: Sequence[Path]) -> dict[Path, list[Path]]:
    repos: dict[Path, list[Path]] = defaultdict(list)
    for repo in found:
        inside = [root for root in roots if root.is_relative_to(repo)]
        is_companion = len(roots) == 1 and not any(roots[0].is_relative_to(other) for other in found)
        for root in inside or (roots if is_companion else [repo]):
            repos[root].append(repo)
    for root in {*roots, *repos} or given[:1]:
        repos[root] += given
    return repos


def _workspace(
    name: str,
    root: Path,
    members: Sequence[Probe],
    repos: Sequence[Path],
    allowed: tuple[Path, ...],
    finder: SettingsFinder,
    reviews: Path | None,
) -> WorkspaceFiles:
    def of(kind: Kind) -> tuple[Path, ...]:
        return tuple(probe.path for probe in members if probe.kind == kind)

    nearest = (probe.settings for probe in members if probe.kind == Kind.SESSIONS and probe.settings.path)
    return WorkspaceFiles(
        name=name,
        root=root,
        reviews=reviews or root / REVIEWS_FILE,
        settings=next(nearest, None) or finder.for_folder(root),
        allowed=allowed,
        sessions=of(Kind.SESSIONS),
        journals=of(Kind.JOURNAL),
        bandit_states=of(Kind.BANDIT_STATE),
        grade_weights=of(Kind.GRADE_WEIGHTS),
        ledgers=of(Kind.LEDGER),
        merges=of(Kind.MERGES),
        ci_runs=of(Kind.CI_RUNS),
        repos=tuple({repo.resolve(): repo for repo in repos}.values()),
        lessons=of(Kind.LESSON),
        lessons_shown=of(Kind.LESSONS_SHOWN),
        lessons_withheld=of(Kind.LESSONS_WITHHELD),
        file_settings={probe.path: probe.settings for probe in members},
    )
