"""A log's prompts and completions, read a few parts at a time so that memory stays flat.

Rows go by `stored_position`, which no sorting or filtering of the table changes.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from analytics.database import Database
from analytics.memo import Memo
from analytics.patterns import Pattern, Side, matcher
from analytics.readers import limits
from analytics.store.log import Log
from analytics.store.stored_table import StoredTable

Flags = NDArray[np.int8]

BEHAVIOUR = "behaviour/"
NO_TEXT = -1
_BYTES_AT_ONCE = 4 * limits.MIB
_MAX_THREADS = 4
# Each pattern's flags, by part. They outlive a board, so that a growing log is searched only where it grew.
_FLAGS = Memo(128)


class Texts:
    def __init__(self, log: Log, db: Database) -> None:
        self._db, self._table = db, log.table
        self._fields = {"prompt": log.roles.prompt, "completion": log.roles.completion}
        self._parts = [part for member in log.table.members for part in member.parts]
        self._members = [replace(each, parts=(part,)) for each in log.table.members for part in each.parts]
        self._starts = np.cumsum([0, *(part.rows for part in self._parts)])
        # A table of cells cannot tell an empty completion from a missing one.
        self._blank = b"" if log.member.file.dialect.header else None

    def has(self, side: Side) -> bool:
        return self._fields[side] is not None

    def flag(self, pattern: Pattern) -> str:
        """SQL of 1 where a row matches, 0 where it does not, and NULL where it logs no such text."""
        (found,) = self.matches([pattern])
        return f"CASE WHEN {_bit(found != NO_TEXT)} = 1 THEN {_bit(found > 0)}::DOUBLE END"

    def matches(self, patterns: Sequence[Pattern]) -> list[Flags]:
        """For each pattern and row, 1, 0 or NO_TEXT. One pass serves all, so they must share their `side`."""
        side = patterns[0].side
        known: list[dict[str, Flags]] = [_FLAGS((self._fields[side], each.regex), dict) for each in patterns]
        wanted = [at for at, part in enumerate(self._parts) if any(part.name not in each for each in known)]
        match = matcher(patterns)

        def scan(at: int, texts: Sequence[bytes | None]) -> None:
            found = np.zeros((len(patterns), len(texts)), np.int8)
            for row, text in enumerate(texts):
                if text is None:
                    found[:, row] = NO_TEXT
                elif hits := match(text):
                    found[hits, row] = 1
            for each, flags in zip(known, found, strict=True):
                each[self._parts[at].name] = flags

        self._visit(wanted, side, scan)
        return [np.concatenate([each[part.name] for part in self._parts]) for each in known]

    def read(self, positions: Sequence[int], side: Side) -> list[str | None]:
        """The text of these rows. Only the parts that hold them are opened."""
        asked, found = np.array(positions, np.int64), dict[int, str | None]()
        owners = self.part_of(asked)

        def pick(at: int, texts: Sequence[bytes | None]) -> None:
            for position in asked[owners == at].tolist():
                text = texts[position - self._starts[at] - 1]
                found[position] = None if text is None else text.decode()

        self._visit(np.unique(owners).tolist(), side, pick)
        return [found[position] for position in positions]

    def lengths(self, side: Side) -> NDArray[np.int64]:
        """Of each row's text, in bytes."""
        found = np.zeros(self._starts[-1], np.int64)

        def measure(at: int, texts: Sequence[bytes | None]) -> None:
            found[self._starts[at] : self._starts[at + 1]] = [len(text or b"") for text in texts]

        self._visit(range(len(self._parts)), side, measure)
        return found

    def part_of(self, positions: NDArray[np.int64]) -> NDArray[np.intp]:
        return np.searchsorted(self._starts, positions) - 1

    @property
    def part_bytes(self) -> NDArray[np.int64]:
        return np.array([part.size for part in self._parts])

    def _visit(
        self, wanted: Sequence[int], side: Side, use: Callable[[int, Sequence[bytes | None]], None]
    ) -> None:
        def visit(together: Sequence[int]) -> None:
            texts, start = self._load(together, side), 0
            for at in together:
                use(at, texts[start : (start := start + self._parts[at].rows)])

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            list(pool.map(visit, self._batches(wanted)))

    def _batches(self, wanted: Sequence[int]) -> Iterator[list[int]]:
        """A trainer may write thousands of small files, and a query costs the same for one as for many."""
        together, size = list[int](), 0
        for at in wanted:
            together.append(at)
            if (size := size + self._parts[at].size) >= _BYTES_AT_ONCE or at == wanted[-1]:
                yield together
                together, size = [], 0

    def _load(self, together: Sequence[int], side: Side) -> list[bytes | None]:
        table, field = StoredTable([self._members[at] for at in together]), self._fields[side]
        blank = self._blank if field else None
        if field is None or (stored := self._table.stored_name(field)) not in table.fields:
            return [blank] * table.rows
        rows = self._db.rows(f"SELECT encode({table.text(stored)}) FROM {table.relation}")
        return [blank if text is None else text for (text,) in rows]


def behaviour_fields(log: Log) -> dict[str, Pattern]:
    """The saved searches of the text that a log has, each named `behaviour/NAME`."""
    saved, texts = log.settings.behaviours, {"prompt": log.roles.prompt, "completion": log.roles.completion}
    return {BEHAVIOUR + name: pattern for name, pattern in saved.items() if texts[pattern.side]}


def _bit(bits: NDArray[np.bool_]) -> str:
    if bits.all():
        return "1"
    return f"get_bit(from_hex('{np.packbits(bits).tobytes().hex()}')::BIT, (stored_position - 1)::INTEGER)"
