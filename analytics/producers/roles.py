"""What a producer is shown of a table, and what it answers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from analytics.names import fold

Unit = Literal["episode", "step"]
# How one producer's files in one folder become one table: one after another, by the time of each row,
# with rows that several hold counted once, or only the file that reaches furthest.
Merge = Literal["chain", "by-time", "overlap", "furthest"]


@dataclass(frozen=True)
class Outline:
    path: Path
    container: str
    fields: tuple[str, ...]  # nested names joined with "/", in the order first seen
    numeric: Collection[str]
    preamble: str = ""  # the lines above a CSV header
    empty: Collection[str] = ()  # numeric, and only ever null or NaN

    def find(self, *names: str) -> str | None:
        """The field that goes by the first of these names, however it is spelled."""
        return next((field for name in names for field in self._spelled(name)), None)

    def find_filled(self, *names: str) -> str | None:
        fields = (field for name in names for field in self._spelled(name))
        return next((field for field in fields if field not in self.empty), None)

    def find_numbers(self, *names: str) -> list[str]:
        return [field for name in names for field in self._spelled(name) if field in self.numeric]

    def find_number(self, *names: str) -> str | None:
        return next(iter(self.find_numbers(*names)), None)

    def is_named(self, stem: str) -> bool:
        return fold(self.path.name.split(".")[0]) == fold(stem)

    def without(self, wrapper: str) -> "Outline":
        fields = tuple(name.removeprefix(wrapper) for name in self.fields)
        numeric, empty = ({name.removeprefix(wrapper) for name in of} for of in (self.numeric, self.empty))
        return replace(self, fields=fields, numeric=numeric, empty=empty)

    def _spelled(self, name: str) -> list[str]:
        # `reward/total` is part of an object, and no spelling of `reward_total`.
        matches = self._by_fold.get(fold(name), [])
        return sorted((field for field in matches if "/" in name or "/" not in field), key=name.__ne__)

    @cached_property
    def _by_fold(self) -> dict[str, list[str]]:
        by_fold: dict[str, list[str]] = {}
        for name in self.fields:
            by_fold.setdefault(fold(name), []).append(name)
        return by_fold


@dataclass(frozen=True)
class Roles:
    format: str
    unit: Unit
    total: str | None = None
    components: Mapping[str, str] = field(default_factory=dict)  # signal to field
    outcomes: tuple[str, ...] = ()
    task: str | None = None
    group: str | None = None
    step: str | None = None
    time: str | None = None
    rival_totals: tuple[str, ...] = ()  # other fields that could be the total
    missing: tuple[str, ...] = ()  # named in the settings, and not in the table
    recognised: bool = False  # by a producer or the settings, so it is used even with no reward
    same_scale: bool = True  # whether the components are meant to add up to the total
    wrapper: str = ""  # a prefix to drop from every name
    merge: Merge | None = None
    own_run: bool = False  # kept apart from the run in its folder, as an evaluation is
    started: float | None = None  # where `time` is seconds since the start: when that was, or 0 if unknown
    splits_steps: bool = False  # one step's values may stand in several rows
