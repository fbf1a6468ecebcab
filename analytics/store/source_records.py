"""Reading one record from its log again, in the shape in which it was logged."""

from collections.abc import Sequence
from itertools import islice

from analytics.errors import RewardboardError
from analytics.producers.layouts import read_rows
from analytics.readers.batch import Record
from analytics.readers.text import UnreadableFile
from analytics.sql import literal
from analytics.store.ingest import still_holds
from analytics.store.stored_table import Member


def source_record(members: Sequence[Member], path: str, index: int) -> Record:
    """`path` and `index` are a stored row's `file` and `record`."""
    member = next(member for member in members if literal(str(member.file.path)) == literal(path))
    file, part = member.file, [part for part in member.parts if part.first_record <= index][-1]
    try:
        if still_holds(file.manifest, file.path, file.dialect):
            batches = read_rows(file.path, file.dialect, part.start)
            records = (record for batch in batches for record in batch.records)
            return next(islice(records, index - part.first_record, None))
    except (UnreadableFile, StopIteration):
        pass
    raise RewardboardError(f"{file.path} has changed or gone since it was read.")
