"""Finding the commit that a change undoes from the files alone."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from analytics.harm.git.changes import Change, is_absent
from analytics.harm.git.history import History
from analytics.harm.git.lines import LineReader, size, undone_lines

# Bounds on the work for one commit, which keep the whole scan linear.
MAX_CANDIDATES = 20
MAX_VERSIONS = 400  # of a file, compared by id
MAX_VERSIONS_READ = 60  # of a file, compared line by line
MAX_FILES_READ = 8
MAX_UNDONE = 1_000

_GENERATED = ("lock", "lock.json", "lock.yaml", ".sum", ".snap", ".min.js", ".map", ".svg")


class Diffs:
    """Commits are given and returned as their positions in the history."""

    def __init__(self, history: History, lines: LineReader) -> None:
        self._graph = history.graph
        self._lines = lines
        self._changes = [history.changes.get(commit.sha, ()) for commit in history.commits]
        self._trees: dict[str, list[int]] = defaultdict(list)
        self._versions: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        for position, commit in enumerate(history.commits):
            self._trees[commit.tree].append(position)
            for path, before, after in self._changes[position]:
                self._versions[path].append((position, before, after))

    @cached_property
    def _made(self) -> set[Change]:
        return {change for changes in self._changes for change in changes}

    def may_undo(self, fix: int) -> bool:
        """A quick test that spares most commits a search: is its tree, or its first change, a return?"""
        if self._trees[self._graph.order[fix].tree][0] < fix:
            return True
        return any((path, after, before) in self._made for path, before, after in self._changes[fix][:1])

    def is_inverse(self, fix: int, culprit: int) -> bool:
        ours, theirs = self._changes[fix], self._changes[culprit]
        return 0 < len(ours) == len(theirs) and self._inverts_part(fix, culprit)

    def share_a_file(self, fix: int, culprit: int) -> bool:
        """By name alone, since files move. True when there is nothing to go by."""
        ours, theirs = (
            {path.rpartition("/")[2] for path, _, _ in self._changes[each]} for each in (fix, culprit)
        )
        return not theirs or not ours.isdisjoint(theirs)

    def inverted(self, fix: int) -> int | None:
        """The commit of which this one is the exact opposite."""
        found = [each for each in self._left_behind(fix) if self.is_inverse(fix, each)]
        return self._own_commit(found)

    def restored(self, fix: int) -> int | None:
        """The commit to whose starting point every file touched returns."""
        wanted = {(path, after) for path, _, after in self._changes[fix]}
        found = [
            each
            for each in self._left_behind(fix)
            if wanted <= {(path, before) for path, before, _ in self._changes[each]}
        ]
        return self._own_commit(found)

    def undone_by_tree(self, fix: int) -> list[int]:
        """When the whole tree returns to an earlier state, the commits since then, newest first."""
        commits, tree = self._graph.order, self._graph.order[fix].tree
        alike = self._trees[tree]
        end = bisect_left(alike, fix)
        recent = reversed(alike[max(0, end - MAX_CANDIDATES) : end])
        kept = next((each for each in recent if self._graph.is_ancestor(each, fix)), None)
        undone: list[int] = []
        parents = self._graph.parents(fix)
        while kept is not None and parents and len(undone) < MAX_UNDONE:
            position, parents = parents[0], self._graph.parents(parents[0])
            if commits[position].tree == tree or position < kept:
                return undone if commits[position].tree == tree else []
            if parents and commits[parents[0]].tree != commits[position].tree:
                undone.append(position)
        return undone

    def undoes_lines_of(self, fix: int, culprit: int) -> bool:
        """Whether the fix is mostly an undoing of the culprit, or undoes most of it in the files shared."""
        theirs = {change[0]: change for change in self._changes[culprit]}
        shared = _worth_reading([change for change in self._changes[fix] if change[0] in theirs])
        if any(after == theirs[path][1] for path, _, after in shared):
            return True
        pairs = [(self._lines.changed(change), self._lines.changed(theirs[change[0]])) for change in shared]
        undone = sum(undone_lines(*pair) for pair in pairs)
        smaller = min(sum(size(ours) for ours, _ in pairs), sum(size(earlier) for _, earlier in pairs))
        return undone > 0 and undone >= smaller / 2

    def best_by_lines(self, fix: int) -> int | None:
        """The commit whose undoing accounts for most of the lines that this one changes."""
        undone: Counter[int] = Counter()
        total = 0
        for change in _worth_reading(self._changes[fix]):
            total += size(self._lines.changed(change))
            undone.update(self._undone_in_file(fix, change))
        best = max(undone.values(), default=0)
        return (
            self._own_commit([each for each in undone if undone[each] == best]) if best > total / 2 else None
        )

    def _undone_in_file(self, fix: int, change: Change) -> dict[int, int]:
        ours = self._lines.changed(change)
        left, undone = size(ours), {}
        for position, before, after in self._earlier_versions(
            fix, change[0], MAX_VERSIONS_READ if ours else 0
        ):
            # Whoever created or moved a file wrote all of its lines, so editing them undoes nothing.
            if is_absent(before) and not is_absent(change[2]):
                break
            if not self._graph.is_ancestor(position, fix):
                continue
            if left <= 0 and not self._graph.order[position].is_merge:
                break
            undone[position] = undone_lines(ours, self._lines.changed((change[0], before, after)))
            if not self._graph.order[position].is_merge:
                left -= undone[position]
        return undone

    def _inverts_part(self, fix: int, culprit: int) -> bool:
        return {(path, after, before) for path, before, after in self._changes[fix]} <= set(
            self._changes[culprit]
        )

    def _left_behind(self, fix: int) -> list[int]:
        """Ancestors, newest first, that changed one of the fix's files from what the fix makes it."""
        if not self._changes[fix]:
            return []
        path, _, restored = self._changes[fix][0]
        versions = self._earlier_versions(fix, path, MAX_VERSIONS)
        found = [position for position, before, _ in versions if before == restored][:MAX_CANDIDATES]
        return [position for position in found if self._graph.is_ancestor(position, fix)]

    def _earlier_versions(self, fix: int, path: str, limit: int) -> Iterator[tuple[int, str, str]]:
        versions = self._versions[path]
        end = bisect_left(versions, (fix,))
        return reversed(versions[max(0, end - limit) : end])

    def _own_commit(self, equals: list[int]) -> int | None:
        """The newest of equally good candidates; but a commit rather than the merge that brought it in."""
        if not equals:
            return None
        newest = max(equals)
        within = [each for each in equals if each in self._graph.brought_in(newest)]
        return self._own_commit(within) if within else newest


def _worth_reading(changes: Sequence[Change]) -> Sequence[Change]:
    written = [change for change in changes if not change[0].endswith(_GENERATED)] or changes
    return written[:: max(1, -(-len(written) // MAX_FILES_READ))]
