"""What the cache remembers of one log file: how far it was read, and the parts that hold its rows."""

import math
from dataclasses import dataclass, field
from typing import Any

from analytics.files import Stamp
from analytics.readers.chunks import START, Position

MOST_EXAMPLES = 20


@dataclass(slots=True)
class FieldSummary:
    count: int = 0  # finite numbers
    up: int = 0  # those above 0,
    down: int = 0  # and those below
    non_finite: int = 0
    sum: float = 0.0
    min: float | None = None
    max: float | None = None
    last: float | None = None
    texts: int = 0  # values that are no number
    examples: list[tuple[int, str]] = field(default_factory=list)  # the first of those, with their lines
    in_numbers: bool = False  # where its values are: a column of numbers,
    in_text: bool = False  # a column of text,
    in_rest: bool = False  # or the map that holds the rare fields of a wide table

    def add(self, later: "FieldSummary") -> None:
        self.count += later.count
        self.up += later.up
        self.down += later.down
        self.non_finite += later.non_finite
        self.sum += later.sum
        if later.min is not None and later.max is not None:
            self.min = later.min if self.min is None else min(self.min, later.min)
            self.max = later.max if self.max is None else max(self.max, later.max)
            self.last = later.last
        self.texts += later.texts
        self.examples += later.examples[: MOST_EXAMPLES - len(self.examples)]
        self.in_numbers |= later.in_numbers
        self.in_text |= later.in_text
        self.in_rest |= later.in_rest

    @property
    def is_numeric(self) -> bool:
        return self.count >= max(self.texts, 1) or (self.non_finite > 0 and not self.texts)


@dataclass(frozen=True)
class Part:
    """One immutable Parquet file."""

    name: str
    checksum: int
    rows: int
    run: str | None  # the value of a `run` column
    fields: dict[str, FieldSummary]
    start: Position  # reading from here
    first_record: int  # begins with this record of the file


@dataclass
class Reading:
    """What reading some lines gave."""

    parts: list[Part] = field(default_factory=list)
    problems: list[tuple[int | None, str]] = field(default_factory=list)
    skipped: int = 0


@dataclass
class Manifest:
    dialect: str
    stamp: Stamp = (0, 0, 0, 0)
    fingerprint: int = 0  # of the bytes that the file had at `stamp`
    end: Position = START  # of the last whole record
    settled: Reading = field(default_factory=Reading)
    tail: Reading = field(default_factory=Reading)  # after `end`, so read again when the file grows
    awaiting: bool = False

    @property
    def parts(self) -> list[Part]:
        return self.settled.parts + self.tail.parts


def manifest_from_json(stored: dict[str, Any]) -> Manifest:
    rebuilt: dict[str, Any] = {"stamp": tuple(stored["stamp"]), "end": Position(**stored["end"])}
    rebuilt |= {key: _reading(stored[key]) for key in ("settled", "tail")}
    return Manifest(**stored | rebuilt)


def _reading(stored: dict[str, Any]) -> Reading:
    parts = [
        Part(**part | {"start": Position(**part["start"]), "fields": _fields(part["fields"])})
        for part in stored["parts"]
    ]
    return Reading(parts, [(line, message) for line, message in stored["problems"]], stored["skipped"])


def _fields(stored: dict[str, dict[str, Any]]) -> dict[str, FieldSummary]:
    overflowed: dict[str, Any] = {"sum": math.inf}  # JSON has no infinity, which a sum can reach
    return {
        name: FieldSummary(**(summary | overflowed if summary["sum"] is None else summary))
        for name, summary in stored.items()
    }
