"""A file as blocks, in order, parsed a few at a time."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from analytics.readers import limits, parquet, records
from analytics.readers.chunks import START, Chunk, Position
from analytics.readers.columns import fast_json, fast_tables
from analytics.readers.columns.block import Block, block_of_records
from analytics.readers.columns.memory_files import LentChunk, lent_chunks
from analytics.readers.dialect import Dialect
from analytics.readers.text import UnreadableFile

FAST_FROM_BYTES = limits.MIB // 2  # below it, setting the fast way up costs more than it saves
_PARQUET_ROWS = 1 << 17
_MOST_WORKERS = 4


@dataclass(frozen=True)
class Piece:
    block: Block
    end: Position = START  # where reading can go on from
    is_tail: bool = False


def read_pieces(path: Path, dialect: Dialect, start: Position) -> Iterator[Piece]:
    if dialect.container == "parquet":
        for first, arrow in parquet.arrow_batches(path, dialect.packing, _PARQUET_ROWS):
            yield Piece(fast_tables.parse_parquet(first, arrow, dialect))
    elif dialect.container == "json":
        yield from (Piece(block_of_records(batch, dialect)) for batch in records.read_batches(path, dialect))
    elif dialect.container == "tfevents":
        for batch, end in records.event_batches(path, dialect, start):
            yield Piece(block_of_records(batch, dialect), end)
    else:
        yield from _in_parallel(lent_chunks(path, dialect, start, FAST_FROM_BYTES), dialect)


def parse_chunk(chunk: Chunk | LentChunk, dialect: Dialect) -> Piece:
    block = None
    if isinstance(chunk, LentChunk):
        block = fast_json.parse(chunk, dialect) or _general_way(chunk.copied(), dialect)
        chunk.give_back()
        return Piece(block, chunk.end)
    if len(chunk.data) >= FAST_FROM_BYTES and not chunk.is_tail:
        header = dialect.header
        block = fast_tables.parse_csv(chunk, header, dialect) if header else fast_json.parse(chunk, dialect)
    return Piece(block or _general_way(chunk, dialect), chunk.end, chunk.is_tail)


def _general_way(chunk: Chunk, dialect: Dialect) -> Block:
    return block_of_records(records.parse_chunk(chunk, dialect), dialect)


def _in_parallel(chunks: Iterator[Chunk | LentChunk], dialect: Dialect) -> Iterator[Piece]:
    workers = min(_MOST_WORKERS, os.cpu_count() or 1)
    pending: deque[Future[Piece]] = deque()
    failure = None
    with ThreadPoolExecutor(workers) as pool:
        try:
            for chunk in chunks:
                pending.append(pool.submit(parse_chunk, chunk, dialect))
                if len(pending) > workers:
                    yield pending.popleft().result()
        except UnreadableFile as error:
            failure = error  # what came before it still counts
        yield from (future.result() for future in pending)
    if failure:
        raise failure
