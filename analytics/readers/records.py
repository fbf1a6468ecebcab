"""The one way in for every table: a file and its dialect become batches of records."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from analytics.readers import delimited, json_document, json_lines, limits, parquet, text, tfevents
from analytics.readers.batch import Batch, Record
from analytics.readers.chunks import CHUNK_BYTES, START, Chunk, Position, after_last_newline, cut_into_chunks
from analytics.readers.dialect import Dialect

_PARQUET_ROWS = 10_000
_SAMPLE_RECORDS = 200


def read_batches(path: Path, dialect: Dialect, start: Position = START) -> Iterator[Batch]:
    """Raises UnreadableFile when the rest cannot be read."""
    if dialect.container == "json":
        yield from json_document.parse_document(text.read_text(path))
    elif dialect.container == "parquet":
        for first, arrow in parquet.arrow_batches(path, dialect.packing, _PARQUET_ROWS):
            yield parquet.as_records(first, arrow)
    elif dialect.container == "tfevents":
        yield from (batch for batch, _ in event_batches(path, dialect, start))
    else:
        yield from (parse_chunk(chunk, dialect) for chunk in text_chunks(path, dialect, start, limits.MIB))


def text_chunks(path: Path, dialect: Dialect, start: Position, size: int = CHUNK_BYTES) -> Iterator[Chunk]:
    header = dialect.header
    whole = partial(delimited.whole_records, separator=header.separator) if header else after_last_newline
    return cut_into_chunks(text.blocks(path, dialect.packing, start.offset, size), start, whole)


def parse_chunk(chunk: Chunk, dialect: Dialect) -> Batch:
    if chunk.too_long:
        return Batch(problems=[(chunk.start.line, limits.LINE_TOO_LONG)], skipped=1)
    return delimited.parse_chunk(chunk, dialect.header) if dialect.header else json_lines.parse_chunk(chunk)


def event_batches(path: Path, dialect: Dialect, start: Position) -> Iterator[tuple[Batch, Position]]:
    """Each batch of TensorBoard events, with where the next begins. A record's number stands for its line."""
    pending, to_skip = b"", 0
    for block in text.blocks(path, dialect.packing, start.offset, CHUNK_BYTES):
        pending, to_skip = pending + block[to_skip:], max(0, to_skip - len(block))
        events = tfevents.decode_events(pending)
        batch, before = Batch(), start.line - 1
        for number, row in events.rows:
            batch.add(before + number, row)
        for number, message in events.problems:
            batch.skip(before + number, message)
        start = Position(start.offset + events.consumed, start.line + events.records)
        # An oversized record is passed over without being held.
        pending, to_skip = pending[events.consumed :], to_skip + max(0, events.consumed - len(pending))
        batch.awaiting = bool(pending)
        yield batch, start


def sample_records(path: Path, dialect: Dialect) -> list[Record]:
    """Some records from the start of a file, at a cost that does not grow with it."""
    if dialect.container == "parquet":
        batches = parquet.arrow_batches(path, dialect.packing, _SAMPLE_RECORDS)
        return next((parquet.as_records(*first).records for first in batches), [])
    if dialect.container == "json":
        head = text.decode(text.read_head(path, dialect.packing, limits.MIB))
        return next(json_document.parse_document(head)).records
    chunks = text_chunks(path, dialect, START, text.HEAD_BYTES)
    return next((batch.records for chunk in chunks if (batch := parse_chunk(chunk, dialect)).records), [])
