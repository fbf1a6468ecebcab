"""What a parser makes of one piece of a file."""

from dataclasses import dataclass, field
from typing import Any

Record = dict[str, Any]


@dataclass
class Batch:
    lines: list[int] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    problems: list[tuple[int | None, str]] = field(default_factory=list)
    skipped: int = 0
    awaiting: bool = False  # the last line is unfinished

    def add(self, line: int, record: Record) -> None:
        self.lines.append(line)
        self.records.append(record)

    def skip(self, line: int | None, reason: str) -> None:
        self.problems.append((line, reason))
        self.skipped += 1
