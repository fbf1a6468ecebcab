"""The framing of TensorBoard event files: length, its checksum, payload, its checksum."""

import re
import struct
from collections.abc import Iterator

from google_crc32c import value as crc32c

MAX_RECORD_BYTES = 32 * 2**20

_HEADER = struct.Struct("<QI")
_FOOTER = struct.Struct("<I")
# Where a header may begin: eight bytes that hold a length above zero and below 4 GiB.
_MAYBE_HEADER = re.compile(rb"(?=(?!\0{4}).{4}\0{4}.{4})", re.DOTALL)


class Records:
    """Iterates over the sound payloads in `data`, counting what it passes and noting what it skips."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.count = 0
        self.consumed = 0
        self.problems: list[tuple[int, str]] = []

    def __iter__(self) -> Iterator[bytes]:
        data, size = self._data, len(self._data)
        while (start := self.consumed + _HEADER.size) <= size:
            length, length_checksum = _HEADER.unpack_from(data, self.consumed)
            end = start + length
            if length <= MAX_RECORD_BYTES and end + _FOOTER.size <= size:
                # A payload that matches its checksum vouches for its length too.
                payload = data[start:end]
                if _checksum(payload) == _FOOTER.unpack_from(data, end)[0] and (length or length_checksum):
                    self.count += 1
                    self.consumed = end + _FOOTER.size
                    yield payload
                else:
                    self._skip_damage()
            elif not has_header(data, self.consumed):
                self._skip_damage()
            elif length > MAX_RECORD_BYTES:
                message = f"A record of {length:,} bytes is over the limit of 32 MiB and was skipped."
                self._skip_to(end + _FOOTER.size, message)
            else:
                return  # the writer has not finished this record

    def _skip_damage(self) -> None:
        """A torn record's length points into its successors, so look for the next header instead."""
        after = self.consumed + 1
        candidates = (match.start() for match in _MAYBE_HEADER.finditer(self._data, after))
        unfinished_header = max(after, len(self._data) - _HEADER.size + 1)
        resume = next((at for at in candidates if has_header(self._data, at)), unfinished_header)
        self._skip_to(resume, "A damaged record fails its checksum and was skipped.")

    def _skip_to(self, offset: int, message: str) -> None:
        self.count += 1
        self.consumed = offset
        self.problems.append((self.count, message))


def has_header(data: bytes, offset: int = 0) -> bool:
    """Whether a length and its matching checksum stand at this offset."""
    if offset + _HEADER.size > len(data):
        return False
    return bool(_checksum(data[offset : offset + 8]) == _HEADER.unpack_from(data, offset)[1])


def _checksum(data: bytes) -> int:
    """CRC-32C, rotated and offset as the format requires."""
    crc: int = crc32c(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF
