"""What kind of work a commit is, from the way that its subject begins."""

import re

OTHER = "other"

_OPENINGS = {
    "feat": "feat feature add adds added adding implement implements implemented introduce support create",
    "fix": "fix fixes fixed fixing bugfix hotfix bug correct resolve repair prevent avoid",
    "refactor": "refactor refactored simplify rename move extract cleanup clean remove removed delete",
    "docs": "docs doc document documentation readme",
    "test": "test tests testing",
    "perf": "perf optimize optimise speed",
    "style": "style format fmt lint",
    "ci": "ci",
    "build": "build deps bump upgrade",
    "chore": "chore release version",
    "revert": "revert reverted rollback undo",
}
_KINDS = {word: kind for kind, words in _OPENINGS.items() for word in words.split()}
# The first word, or the one after a ticket, a tag or an `area:`.
_OPENING = re.compile(r"\W{0,8}([a-z]+)(?:[^:\]]{0,40}[:\]] +([a-z]+))?")


def commit_kind(subject: str) -> str:
    """
    >>> [commit_kind(each) for each in ("feat(ui)!: fix it", "Fixed a leak", "netdev: Add TSO", "Tweak")]
    ['feat', 'fix', 'feat', 'other']
    """
    opening = _OPENING.match(subject.lower())
    return next((_KINDS[word] for word in (opening.groups() if opening else ()) if word in _KINDS), OTHER)
