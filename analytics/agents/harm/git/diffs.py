"""Finding the commit that a change undoes from the ids of file contents and of trees."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from analytics.agents.harm.git.history import GitHistory

# Bounds on the work for one commit, which keep the whole scan linear.
MAX_CANDIDATES = 20
MAX_VERSIONS = 400  # of one file
MAX_UNDONE = 1_000


class Diffs:
    """Commits are given and returned as their positions in the history."""

    def __init__(self, history: GitHistory) -> None:
        self._graph = history.graph
        self.changes = [history.changes.get(commit.sha, ()) for commit in history.commits]
        self._trees: dict[str, list[int]] = defaultdict(list)
        self._versions: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        self._first_left: dict[tuple[str, str], int] = {}
        for position, commit in enumerate(history.commits):
            self._trees[commit.tree].append(position)
            for path, before, after in self.changes[position]:
                self._versions[path].append((position, before, after))
                self._first_left.setdefault((path, before), position)

    def may_undo(self, fix: int) -> bool:
        """A quick test that spares most commits a search: has its tree, or its first file, been so before?"""
        if self._trees[self._graph.order[fix].tree][0] < fix:
            return True
        changes = self.changes[fix]
        return bool(changes) and self._first_left.get((changes[0][0], changes[0][2]), fix) < fix

    def is_inverse(self, fix: int, culprit: int) -> bool:
        ours, theirs = self.changes[fix], self.changes[culprit]
        return 0 < len(ours) == len(theirs) and self._inverts_part(fix, culprit)

    def share_a_file(self, fix: int, culprit: int) -> bool:
        """By name alone, since files move. True when there is nothing to go by."""
        ours, theirs = (
            {path.rpartition("/")[2] for path, _, _ in self.changes[each]} for each in (fix, culprit)
        )
        return not theirs or not ours.isdisjoint(theirs)

    def inverted(self, fix: int) -> int | None:
        """The commit of which this one is the exact opposite."""
        found = [each for each in self._left_behind(fix) if self.is_inverse(fix, each)]
        return self.own_commit(found)

    def restored(self, fix: int) -> int | None:
        """The commit to whose starting point every file touched returns."""
        found = [
            each
            for each in self._left_behind(fix)
            if all(self._before(each, path) == after for path, _, after in self.changes[fix])
        ]
        return self.own_commit(found)

    def undone_by_tree(self, fix: int) -> list[int]:
        """When the whole tree returns to an earlier state, the commits since then, newest first."""
        commits, tree = self._graph.order, self._graph.order[fix].tree
        alike = self._trees[tree]
        end = bisect_left(alike, fix)
        recent = reversed(alike[max(0, end - MAX_CANDIDATES) : end])
        kept = next((each for each in recent if self._graph.is_ancestor(each, fix)), None)
        if kept is None:
            return []
        undone: dict[str, int] = {}  # by the tree that each commit left
        parents = self._graph.parents(fix)
        for _ in range(MAX_UNDONE):
            if not parents:
                return []
            position, left = parents[0], commits[parents[0]].tree
            if left == tree:
                break
            if position < kept:
                return []
            while left in undone:  # what came after this commit was empty, or had cancelled out
                undone.popitem()
            undone[left] = position
            parents = self._graph.parents(position)
        return list(undone.values())

    def _before(self, position: int, path: str) -> str | None:
        """What a file was before a commit changed it. A look-up, since the commit may be huge."""
        versions = self._versions[path]
        index = bisect_left(versions, (position,))
        return versions[index][1] if index < len(versions) and versions[index][0] == position else None

    def _inverts_part(self, fix: int, culprit: int) -> bool:
        return {(path, after, before) for path, before, after in self.changes[fix]} <= set(
            self.changes[culprit]
        )

    def _left_behind(self, fix: int) -> list[int]:
        """Ancestors, newest first, that changed one of the fix's files from what the fix makes it."""
        if not self.changes[fix]:
            return []
        path, _, restored = self.changes[fix][0]
        versions = self.earlier_versions(fix, path, MAX_VERSIONS)
        found = [position for position, before, _ in versions if before == restored][:MAX_CANDIDATES]
        return [position for position in found if self._graph.is_ancestor(position, fix)]

    def earlier_versions(self, fix: int, path: str, limit: int) -> Iterator[tuple[int, str, str]]:
        versions = self._versions[path]
        end = bisect_left(versions, (fix,))
        return reversed(versions[max(0, end - limit) : end])

    def own_commit(self, equals: list[int]) -> int | None:
        """The newest of equally good candidates; but a commit rather than the merge that brought it in."""
        if not equals:
            return None
        newest = max(equals)
        within = [each for each in equals if each in self._graph.brought_in(newest)]
        return self.own_commit(within) if within else newest
