"""Writes TensorBoard event files byte by byte, sharing no code with the reader."""

import struct


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def checksum(data):
    crc = crc32c(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def header(length):
    packed = struct.pack("<Q", length)
    return packed + checksum(packed)


def record(payload):
    return header(len(payload)) + payload + checksum(payload)


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def integer(field, number):
    return varint(field << 3) + varint(number)


def nested(field, content):
    return varint(field << 3 | 2) + varint(len(content)) + content


def simple(tag, value):
    return nested(1, tag.encode()) + b"\x15" + struct.pack("<f", value)


def tensor(tag, dtype, values, plugin="scalars", shape=()):
    dimensions = b"".join(nested(2, integer(1, size)) for size in shape)
    metadata = nested(9, nested(1, nested(1, plugin.encode()))) if plugin else b""
    return nested(1, tag.encode()) + nested(8, integer(1, dtype) + nested(2, dimensions) + values) + metadata


def event(step, *values, wall_time=1.7e9):
    summary = nested(5, b"".join(nested(1, value) for value in values))
    return record(b"\x09" + struct.pack("<d", wall_time) + integer(2, step) + summary)


VERSION = record(b"\x09" + struct.pack("<d", 1.7e9) + nested(3, b"brain.Event:2"))


def event_file(points):
    """A whole file from (step, tag, value) triples."""
    events = (event(step, simple(tag, value), wall_time=1.7e9 + step) for step, tag, value in points)
    return VERSION + b"".join(events)
