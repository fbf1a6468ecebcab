"""Finding the commit that a change undoes from the lines that the two have in common."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from analytics.harm.git.changes import Change, is_absent
from analytics.harm.git.claims import Claim, plain_title
from analytics.harm.git.diffs import Diffs
from analytics.harm.git.graph import Graph
from analytics.harm.git.lines import LineChange, LineReader, brings_back_its_words, size, undone_lines

MAX_FILES = 8
MAX_VERSIONS = 60  # of one file
EXTRA_VERSIONS = 3  # read after every removed line has been traced, in case a fix undoes several commits

_GENERATED = ("lock", "lock.json", "lock.yaml", ".sum", ".snap", ".min.js", ".map", ".svg")
_COMMON_WORDS = {"the", "and", "for", "with", "from", "not", "use", "add", "fix", "change", "changes", "back"}


class Overlap:
    def __init__(self, graph: Graph, diffs: Diffs, lines: LineReader) -> None:
        self._graph, self._diffs, self._lines = graph, diffs, lines

    def undoes(self, fix: int, culprit: int) -> bool:
        """Whether, in the files that they share, much of the smaller change is undone or an undoing."""
        theirs = {change[0]: change for change in self._diffs.changes[culprit]}
        shared = _worth_reading([change for change in self._diffs.changes[fix] if change[0] in theirs])
        if any(after == theirs[path][1] for path, _, after in shared):
            return True
        pairs = [(self._lines.changed(change), self._lines.changed(theirs[change[0]])) for change in shared]
        undone = sum(undone_lines(*pair) for pair in pairs)
        smaller = min(sum(size(ours) for ours, _ in pairs), sum(size(earlier) for _, earlier in pairs))
        return undone > smaller / 2 or (undone > 0 and undone >= smaller / 4 and brings_back_its_words(pairs))

    def best(self, fix: int, claim: Claim) -> tuple[int, float] | None:
        """The commit most undone and its share of the fix's lines, if that is enough for such a claim."""
        undone: Counter[int] = Counter()
        pairs = defaultdict(list)
        total = 0
        for change in _worth_reading(self._diffs.changes[fix]):
            ours = self._lines.changed(change)
            total += size(ours)
            for position, earlier in self._overlapping(fix, change, ours):
                undone[position] += undone_lines(ours, earlier)
                pairs[position].append((ours, earlier))
        own = {each: count for each, count in undone.items() if not self._graph.order[each].is_merge}
        most = max(undone.values(), default=0)
        culprit = self._diffs.own_commit([each for each in undone if undone[each] == most])
        if culprit is None:
            return None
        share = most / total
        words_return = brings_back_its_words(pairs[culprit])
        if claim.firm:
            enough = share > 0.5 or sum(own.values()) / total > 0.75 or (share >= 0.25 and words_return)
        else:
            enough = share > 0.75 or (share >= 0.5 and words_return)
        same_topic = claim.in_subject and most > 1 and share >= 0.1 and self._same_topic(culprit, claim)
        return (culprit, share) if enough or (same_topic and (claim.firm or words_return)) else None

    def _overlapping(self, fix: int, change: Change, ours: LineChange) -> list[tuple[int, LineChange]]:
        """The earlier changes to one file that this change undoes some of, newest first."""
        untraced = {line for line, count in ours.items() if count < 0} or set(ours)
        found, extra = [], EXTRA_VERSIONS
        for position, before, after in self._diffs.earlier_versions(fix, change[0], MAX_VERSIONS):
            # Whoever created or moved a file wrote all of its lines, so editing them undoes nothing.
            if not ours or not extra or (is_absent(before) and not is_absent(change[2])):
                break
            if not self._graph.is_ancestor(position, fix):
                continue
            extra -= not untraced
            earlier = self._lines.changed((change[0], before, after))
            if undone_lines(ours, earlier):
                found.append((position, earlier))
                if not self._graph.order[position].is_merge:
                    untraced -= earlier.keys()
        return found

    def _same_topic(self, culprit: int, claim: Claim) -> bool:
        ours, theirs = (
            plain_title(title).split() for title in (claim.title, self._graph.order[culprit].title)
        )
        return sum(len(word) > 2 for word in set(ours).intersection(theirs) - _COMMON_WORDS) >= 2


def _worth_reading(changes: Sequence[Change]) -> Sequence[Change]:
    """An even sample of the files that people wrote."""
    written = [change for change in changes if not change[0].endswith(_GENERATED)] or changes
    return written[:: len(written) // (MAX_FILES + 1) + 1]
