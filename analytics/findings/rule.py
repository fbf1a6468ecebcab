"""What a rule is: a stable id, its words, and a function that looks at one run, pair or workspace."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlencode

from analytics.findings.model import Severity
from analytics.findings.sketches import Sketch

if TYPE_CHECKING:
    from analytics.agents.workspace import Workspace
    from analytics.store.episodes import Episodes
    from analytics.training.run import Run

T = TypeVar("T")
MIN_ROWS = 20
SIGNIFICANCE = 0.05


class CannotCheck(Exception):
    """The data lack something that the rule needs. The message names it, to follow "needs"."""


@dataclass(frozen=True)
class Link:
    page: str
    selection: dict[str, str]

    def __str__(self) -> str:
        return f"/{self.page}?{urlencode(self.selection)}" if self.selection else f"/{self.page}"


@dataclass(frozen=True)
class Hit:
    """One sighting. Those of one rule and subject become one finding."""

    subject: str
    message: str
    link: Link
    sketch: Sketch
    size: float = 0.0  # orders the hits of one rule, largest first
    severity: Severity | None = None  # where it is milder than the rule's
    parts: tuple[str, ...] = ()  # the names within a subject that has several


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    title: str
    advice: str
    on_run: Callable[[Run], Iterable[Hit]] | None = None
    on_neighbours: Callable[[Run, Run], Iterable[Hit]] | None = None
    on_workspace: Callable[[Workspace], Iterable[Hit]] | None = None


def link(page: str, **selection: str) -> Link:
    return Link(page, selection)


def need(value: T | None, what: str) -> T:
    """The value, unless it is missing, empty or false: then the rule cannot run for want of `what`."""
    if not value:
        raise CannotCheck(what)
    return value


def enough_episodes(run: Run) -> Episodes:
    episodes = need(run.episodes, "a logged reward")
    need(episodes.count >= MIN_ROWS, f"{MIN_ROWS} episodes or steps")
    return episodes
