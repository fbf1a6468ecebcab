"""Telling from its content how a file is written."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from analytics.names import fold
from analytics.readers import delimited, json_lines, limits, text, tfevents
from analytics.readers.chunks import after_last_newline
from analytics.readers.delimited import Header
from analytics.readers.json_document import TABLE_KEYS
from analytics.readers.text import Packing, UnreadableFile
from analytics.readers.values import uses_decimal_comma
from analytics.settings import Settings

Container = Literal["jsonl", "json", "csv", "tsv", "parquet", "tfevents"]

_WORKBOOK = "it is a spreadsheet workbook or a zip archive; save the sheet as CSV, or unpack it"
_NOT_TABLES = {
    b"version https://git-lfs": "it is a Git LFS pointer, not the log itself; run `git lfs pull`",
    b"PK\x03\x04": _WORKBOOK,
    b"\xd0\xcf\x11\xe0": _WORKBOOK,
    b"\x28\xb5\x2f\xfd": "it is compressed with zstd; unpack it, or use gzip",
    b"\xfd7zXZ": "it is compressed with xz; unpack it, or use gzip",
    b"BZh91AY": "it is compressed with bzip2; unpack it, or use gzip",
    b"<!DOCTYPE": "it is a web page, not a table",
}
_ARRAY_OPENING = re.compile(r'\[\s*([\[\]{"\d]|//|$)')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_LINES_TO_JUDGE = 20


@dataclass(frozen=True)
class Dialect:
    container: Container
    packing: Packing
    header: Header | None = None
    preamble: str = ""  # the lines above a header
    decimal_comma: bool | None = None
    day_first: bool | None = None

    @property
    def can_grow(self) -> bool:
        """Whether bytes added at the end can be read without reading the rest again."""
        return self.packing.is_plain and self.container not in ("json", "parquet")


def sniff(path: Path, settings: Settings) -> Dialect:
    packing = text.inspect(path)
    if packing.gzipped:
        text.refuse_gzip_bomb(path)
    stored = Packing(packing.gzipped)
    if container := _binary_container(path, text.read_head(path, stored)):
        return Dialect(container, stored, decimal_comma=settings.decimal_comma, day_first=settings.day_first)
    head = _whole_lines(path, packing)
    if container := _json_container(path, head):
        return Dialect(container, packing, decimal_comma=settings.decimal_comma, day_first=settings.day_first)
    if len(head) > limits.LINE_BYTES and "\n" not in head:
        raise UnreadableFile(path, limits.LINE_TOO_LONG, 1)
    if len(_CONTROL.findall(start := head.rstrip("\0")[:4_096])) > max(2, len(start) // 50):
        raise UnreadableFile(path, "it is a binary file, not a table")
    header = delimited.find_header(head)
    if header is None:
        raise UnreadableFile(path, "it is neither JSON nor a table with a row of column names")
    decimal_comma = settings.decimal_comma
    if decimal_comma is None:
        cells = list(delimited.sample_cells(head, header)) if header.separator != "," or '"' in head else []
        decimal_comma = uses_decimal_comma(cells)
        if decimal_comma is None and header.separator == ";" and not any("." in cell for cell in cells):
            decimal_comma = True if any("," in cell for cell in cells) else None
    preamble = "".join(delimited.split_lines(head)[: header.lines - 1])
    container = "tsv" if header.separator == "\t" else "csv"
    return Dialect(container, packing, header, preamble, decimal_comma, settings.day_first)


def _binary_container(path: Path, head: bytes) -> Container | None:
    for opening, message in _NOT_TABLES.items():
        if head.startswith(opening):
            raise UnreadableFile(path, message)
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    return "tfevents" if head and tfevents.is_event_file(head) else None


def _whole_lines(path: Path, packing: Packing) -> str:
    """The start of the text: enough to see past a long first line, where the limit allows."""
    for size in (text.HEAD_BYTES, limits.MIB, limits.LINE_BYTES + text.HEAD_BYTES):
        head = text.read_head(path, packing, size)
        is_all = len(head) < size // (4 if packing.wide_encoding else 1)
        if is_all or head.count(b"\n") >= 2 or head.lstrip().startswith(b"[{"):
            break
    if not is_all and head.count(b"\n") >= 2:
        head = head[: after_last_newline(head)]
    decoded = text.decode(head).removeprefix("\ufeff")
    if not decoded.strip():
        raise text.EmptyFile(path)
    return decoded


def _json_container(path: Path, head: str) -> Container | None:
    stripped = (
        line.rstrip().lstrip("\0") for line in head.split("\n", 10 * _LINES_TO_JUDGE)[: 10 * _LINES_TO_JUDGE]
    )
    lines = [line for line in stripped if line and not line.lstrip().startswith(json_lines.NOT_DATA)]
    if not lines:
        return None
    first = lines[0].lstrip()
    named_as_lines = bool({".jsonl", ".ndjson"} & {suffix.lower() for suffix in path.suffixes})
    if _ARRAY_OPENING.match(first):
        return "json"
    if first.startswith("{"):
        if re.match(r'\{\s*("total_count": ?\d+,\s*)?"workflow_runs"', first):
            return "json"
        if len(lines) == 1:
            return "jsonl" if named_as_lines and not _holds_a_table(first) else "json"
        goes_on = lines[1][0].isspace() or lines[1][0] in '"}]' or first.endswith(("[", "{"))
        if not goes_on or _is_record(first):
            return "jsonl"
        return "jsonl" if named_as_lines and _is_record(lines[1]) else "json"
    # A banner, or the torn end of a record, may stand above the first whole one.
    is_log = any(line.startswith("{") and _is_record(line) for line in lines[:_LINES_TO_JUDGE])
    return "jsonl" if is_log else None


def _is_record(line: str) -> bool:
    records, fault = json_lines.recover(line)
    return bool(records) and not fault


def _holds_a_table(line: str) -> bool:
    records, _ = json_lines.recover(line)
    return any(
        fold(key) in TABLE_KEYS and isinstance(value, list) and value and isinstance(value[0], dict)
        for record in records
        for key, value in record.items()
    )
