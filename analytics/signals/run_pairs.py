"""Which runs are worth comparing with each other."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from analytics.signals.comparison import can_compare, compare_runs
from analytics.signals.seeds import seed_groups

if TYPE_CHECKING:
    from analytics.store.run import Run

_PAIRS_EXAMINED = 8


def natural_key(name: str) -> list[tuple[str, int]]:
    """Sorts numbers by value.

    >>> sorted(["v10", "V9"], key=natural_key)
    ['V9', 'v10']
    """
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d{0,100})", name.casefold())]


def neighbouring_runs(runs: Iterable[Run]) -> list[tuple[Run, Run]]:
    """Sibling runs that follow each other in natural name order and share a signal."""
    return [(a, b) for a, b in _consecutive_siblings(runs) if _signals(a) & _signals(b)]


def default_pair(runs: Sequence[Run]) -> tuple[Run, Run] | None:
    """The pair to show first: the latest neighbours whose reward and outcomes part ways, else the latest.

    Without neighbours, it is the latest siblings that log their reward under one name. Two seeds of one
    method differ by luck alone, so they come last.
    """
    usable = [run for run in runs if can_compare(run)]
    alike = [(a, b) for a, b in _consecutive_siblings(usable) if a.metrics.total == b.metrics.total]
    pairs = neighbouring_runs(usable) or alike
    method = {run.name: name for name, members in seed_groups(usable).items() for run in members}
    pairs = [(a, b) for a, b in pairs if method.get(a.name, a) != method.get(b.name, b)] or pairs
    if not pairs:
        return (usable[0], usable[1]) if len(usable) == 2 else None
    latest = pairs[: -_PAIRS_EXAMINED - 1 : -1]
    return next((pair for pair in latest if compare_runs(*pair).opposed), latest[0])


def _consecutive_siblings(runs: Iterable[Run]) -> list[tuple[Run, Run]]:
    families: defaultdict[Path, list[Run]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: natural_key(run.name)):
        families[run.folder.parent].append(run)
    return [pair for family in families.values() for pair in pairwise(family)]


def _signals(run: Run) -> set[str]:
    return set(run.episodes.signals) if run.episodes else set()
