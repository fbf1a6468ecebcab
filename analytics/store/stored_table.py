"""One run's rows from one or more files, as SQL."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from analytics.producers.roles import Outline
from analytics.producers.usual_names import is_reward_field
from analytics.readers.columns.naming import LIST, column_id
from analytics.sql import literal, literals, read_files
from analytics.store.ingest import CachedFile
from analytics.store.manifest import Part
from analytics.summary import FieldSummary


@dataclass(frozen=True)
class Member:
    """The rows that one file has of one run."""

    file: CachedFile
    parts: tuple[Part, ...]
    started: float = 0.0

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)


class StoredTable:
    """`relation` has `position` (from 1, in order), `file`, `line`, `record`, `started` and every field."""

    def __init__(self, members: Sequence[Member], wrapper: str = "", rewards: Collection[str] = ()) -> None:
        """`rewards` are fields whose numbers count, however much text stands among them."""
        self._rewards = rewards
        self.members = tuple(members)
        self.rows = sum(member.rows for member in members)
        self.fields: dict[str, FieldSummary] = {}
        self._stored_names: dict[str, str] = {}
        self._joined: dict[str, list[str]] = {}  # the stored names of a field's other spellings
        for part in (part for member in members for part in member.parts):
            for stored, summary in part.fields.items():
                name = stored.removeprefix(wrapper)
                if self._stored_names.setdefault(name, stored) == stored:
                    self.fields.setdefault(name, FieldSummary()).add(summary)
        self._stored = {self._stored_names[name]: summary for name, summary in self.fields.items()}
        self.relation = self._chained()
        self.is_rearranged = False  # if so, `fields` does not give the counts or the last values

    @cached_property
    def outline(self) -> Outline:
        file = self.members[0].file
        # A grader that mostly fails leaves more error messages than numbers, and the numbers still count.
        numeric = {
            name
            for name, summary in self.fields.items()
            if summary.is_numeric or (summary.count and (name in self._rewards or is_reward_field(name)))
        }
        empty = {name for name in numeric if not self.fields[name].count}
        dialect = file.dialect
        return Outline(file.path, dialect.container, tuple(self.fields), numeric, dialect.preamble, empty)

    def join(self, name: str, others: Sequence[str], last: float | None) -> None:
        """Makes one field of several that never share a row. Comes before any use of `outline`."""
        joined = FieldSummary()
        for summary in (self.fields[name], *map(self.fields.pop, others)):
            joined.add(summary)
        self.fields[name] = replace(joined, last=last)
        self._joined[name] = [self._stored_names[other] for other in others]

    def stored_name(self, name: str) -> str:
        return self._stored_names[name]

    def column(self, name: str) -> str:
        return f"n_{column_id(self._stored_names[name])}"

    def logged(self, name: str) -> str:
        """A field's number: NULL where it is absent, and not finite where it was logged as such."""
        places = [f"n_{column_id(stored)}" for stored, own in self._spellings(name) if own.in_numbers]
        places += [f"rest[{literal(stored)}]" for stored, own in self._spellings(name) if own.in_rest]
        return _first_of(places) if places else "NULL::DOUBLE"

    def number(self, name: str | None) -> str:
        """A field's number where it is finite, else NULL."""
        if name is None:
            return "NULL::DOUBLE"
        value = self.logged(name)
        return f"CASE WHEN isfinite({value}) THEN {value} END" if self.fields[name].non_finite else value

    def label(self, name: str | None) -> str:
        if name is None:
            return "NULL::VARCHAR"
        summary, number = self.fields[name], self.number(name)
        as_text = f"CASE WHEN {number} % 1 = 0 AND abs({number}) < 1e18 THEN {number}::BIGINT::VARCHAR "
        as_text += f"ELSE {number}::VARCHAR END"
        if not summary.in_text:
            return as_text
        text = self._text(name)
        if self.holds_lists(name):
            text = f"nullif({text}, {literal(LIST)})"  # or every list would be the same label
        return _first_of([text, as_text]) if summary.count else text

    def holds_lists(self, name: str) -> bool:
        return any(text == LIST for _, text in self.fields[name].examples)

    def has_value(self, name: str) -> str:
        text = f" OR {self._text(name)} IS NOT NULL" if self.fields[name].in_text else ""
        return f"{self.logged(name)} IS NOT NULL{text}"

    def fills_every_row(self, name: str) -> bool:
        summary = self.fields[name]
        return summary.count + summary.non_finite + summary.texts >= self.rows

    def rearrange(self, order: str, keep: str = "true") -> None:
        kept = f"FROM {self.relation} QUALIFY {keep}" if keep != "true" else f"FROM {self.relation}"
        position = f"row_number() OVER (ORDER BY {order}, position)"
        self.relation = f"(FROM (SELECT * REPLACE ({position} AS position) FROM ({kept})) ORDER BY position)"
        self.is_rearranged = True

    def _spellings(self, name: str) -> list[tuple[str, FieldSummary]]:
        names = (self._stored_names[name], *self._joined.get(name, ()))
        return [(stored, self._stored[stored]) for stored in names]

    def _text(self, name: str) -> str:
        return _first_of([f"t_{column_id(stored)}" for stored, own in self._spellings(name) if own.in_text])

    def _chained(self) -> str:
        """One scan of all the parts, each of which looks up what it needs to know of its file."""
        paths, firsts, files, starts, before = [], [], [], [], 0
        for member in self.members:
            paths += [member.file.entry.folder / part.name for part in member.parts]
            firsts += [before] * len(member.parts)
            files += [str(member.file.path)] * len(member.parts)
            starts += [member.started] * len(member.parts)
            before += member.rows
        position = f'"row" + {_of_each_part(firsts)}' if len(self.members) > 1 else '"row"'
        origin = f"{position} AS position, {_of_each_part(files)} AS file, {_of_each_part(starts)} AS started"
        return f"(SELECT *, {origin} FROM {read_files('read_parquet', paths, 'union_by_name=true')})"


def _first_of(values: Sequence[str]) -> str:
    return f"coalesce({', '.join(values)})" if len(values) > 1 else values[0]


def _of_each_part(values: Sequence[str | float]) -> str:
    return literal(values[0]) if len(set(values)) == 1 else f"[{literals(values)}][file_index::BIGINT + 1]"
