"""Scalars from TensorBoard event files, read without TensorFlow."""

import struct
from dataclasses import dataclass
from typing import Any

from analytics.readers.tfrecords import Records, has_header

_OWN_FIELDS = ("step", "wall_time")
# An event opens with its wall time, step, version or summary. Training examples share the framing only.
_EVENT_OPENINGS = (b"", b"\x09", b"\x10", b"\x1a", b"\x2a")


@dataclass(frozen=True)
class Events:
    """Rows and problems carry the number of their record within the data, from 1.

    `consumed` is the offset of the first record still to read. After an oversized record it can lie
    beyond the data, so that the caller seeks past that record without reading it.
    """

    rows: list[tuple[int, dict[str, float]]]
    records: int
    consumed: int
    problems: list[tuple[int, str]]


def is_event_file(head: bytes) -> bool:
    return has_header(head) and head[12:13] in _EVENT_OPENINGS


def decode_events(data: bytes) -> Events:
    """Decodes whole records into rows of `step`, `wall_time` and one key for each scalar tag."""
    # Every file is sniffed with this module, and few are event files: protobuf loads only for those.
    from google.protobuf.message import DecodeError

    from analytics.readers.tfevents_schema import event_class, tensor_scalar

    records, rows, event = Records(data), _Rows(), event_class()
    for payload in records:
        try:
            parsed = event.FromString(payload)
            for value in parsed.summary.value:
                number = value.simple_value
                if not number and not value.HasField("simple_value"):
                    number = tensor_scalar(value)
                if number is not None:
                    rows.add(records.count, parsed, value.tag or value.node_name, number)
        except (DecodeError, struct.error):
            records.problems.append((records.count, "A record is not a valid event and was skipped."))
    return Events(rows.rows, records.count, records.consumed, records.problems)


class _Rows:
    """Gathers consecutive values of one step into one row."""

    def __init__(self) -> None:
        self.rows: list[tuple[int, dict[str, float]]] = []
        self._names: dict[bytes, tuple[str, bool]] = {}
        self._row: dict[str, float] = {}
        self._position: tuple[int, bool] | None = None

    def add(self, record: int, event: Any, tag: bytes, number: float) -> None:
        name, counts_seconds = self._names.get(tag) or self._names.setdefault(tag, _name(tag))
        position = (event.step, counts_seconds)
        if position != self._position or name in self._row:
            self._position = position
            self._row = {"step": position[0], "wall_time": event.wall_time}
            self.rows.append((record, self._row))
        self._row[name] = number


def _name(tag: bytes) -> tuple[str, bool]:
    """A tag's key in a row, and whether its step counts seconds."""
    name = tag.decode(errors="replace") or "untagged"
    return (f"tag/{name}" if name in _OWN_FIELDS else name), name.endswith("/time")
