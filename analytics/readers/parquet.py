"""Parquet files, in batches. A row's number stands for its line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analytics.readers import text
from analytics.readers.batch import Batch
from analytics.readers.text import Packing, UnreadableFile


def arrow_batches(path: Path, packing: Packing, rows: int) -> Iterator[tuple[int, Any]]:
    """Each Arrow record batch, with the number of its first row."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with (
            pa.BufferReader(text.read_bytes(path, packing)) if packing.gzipped else path.open("rb") as source
        ):
            first = 1
            for batch in pq.ParquetFile(source).iter_batches(rows):
                yield first, batch
                first += batch.num_rows
    except (pa.ArrowException, OSError) as error:
        raise UnreadableFile(path, f"the Parquet file is unfinished or damaged ({error})") from None


def as_records(first: int, arrow: Any) -> Batch:
    """A null is an absent field: Parquet has no other way to leave one out of a row."""
    records = [_without_nulls(record) for record in arrow.to_pylist(maps_as_pydicts="lossy")]
    return Batch(list(range(first, first + len(records))), records)


def _without_nulls(record: dict[str, Any]) -> dict[str, Any]:
    return {
        str(name): _without_nulls(value) if isinstance(value, dict) else value
        for name, value in record.items()
        if value is not None
    }
