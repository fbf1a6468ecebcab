"""One run's rows from one or more files, as SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from analytics.sources.trainers.roles import Outline
from analytics.store.ingest import CachedFile
from analytics.store.manifest import FieldSummary, Part, column_id
from analytics.store.sql import literal, literals, read_files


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

    def __init__(self, members: Sequence[Member], wrapper: str = "") -> None:
        self.members = tuple(members)
        self.rows = sum(member.rows for member in members)
        self.fields: dict[str, FieldSummary] = {}
        self._stored_names: dict[str, str] = {}
        for part in (part for member in members for part in member.parts):
            for stored, summary in part.fields.items():
                name = stored.removeprefix(wrapper)
                if self._stored_names.setdefault(name, stored) == stored:
                    self.fields.setdefault(name, FieldSummary()).add(summary)
        self.relation = self._chained()
        self.is_rearranged = False  # if so, `fields` does not give the counts or the last values

    @cached_property
    def outline(self) -> Outline:
        file = self.members[0].file
        numeric = {name for name, summary in self.fields.items() if summary.is_numeric}
        return Outline(file.path, file.dialect.container, tuple(self.fields), numeric, file.dialect.preamble)

    def stored_name(self, name: str) -> str:
        return self._stored_names[name]

    def column(self, name: str) -> str:
        return f"n_{column_id(self._stored_names[name])}"

    def logged(self, name: str) -> str:
        """A field's number: NULL where it is absent, and not finite where it was logged as such."""
        summary, stored = self.fields[name], self._stored_names[name]
        places = [self.column(name)] * summary.in_numbers + [f"rest[{literal(stored)}]"] * summary.in_rest
        return (
            f"coalesce({', '.join(places)})" if len(places) > 1 else places[0] if places else "NULL::DOUBLE"
        )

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
        text = f"t_{column_id(self._stored_names[name])}"
        return f"coalesce({text}, {as_text})" if summary.count else text

    def has_value(self, name: str) -> str:
        text = f" OR t_{column_id(self._stored_names[name])} IS NOT NULL" * self.fields[name].in_text
        return f"{self.logged(name)} IS NOT NULL{text}"

    def fills_every_row(self, name: str) -> bool:
        summary = self.fields[name]
        return summary.count + summary.non_finite + summary.texts >= self.rows

    def rearrange(self, order: str, keep: str = "true") -> None:
        kept = f"FROM {self.relation} QUALIFY {keep}" if keep != "true" else f"FROM {self.relation}"
        position = f"row_number() OVER (ORDER BY {order}, position)"
        self.relation = f"(FROM (SELECT * REPLACE ({position} AS position) FROM ({kept})) ORDER BY position)"
        self.is_rearranged = True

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


def _of_each_part(values: Sequence[str | float]) -> str:
    return literal(values[0]) if len(set(values)) == 1 else f"[{literals(values)}][file_index::BIGINT + 1]"
