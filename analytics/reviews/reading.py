"""Reading the reviews file, including what a crash, a merge or a newer version left in it."""

import codecs
from pathlib import Path

from analytics.errors import Problem
from analytics.reviews.records import NewerVersion, Review, Torn, decode

RECORD_START = '{"v":'
UTF8 = "utf-8-sig"


def read_reviews(path: Path) -> tuple[list[Review], list[Problem]]:
    """The reviews in the order of their lines, each once. A file that does not exist holds none."""
    try:
        content = path.read_bytes() if path.is_file() else b""
    except OSError as error:
        return [], [Problem(str(path), None, f"The reviews cannot be read: {error.strerror}.")]
    if content.startswith(b"version https://git-lfs"):
        return [], [Problem(str(path), None, "The reviews are a Git LFS pointer; run `git lfs pull`.")]
    text = content.decode(encoding_of(content), errors="replace")
    lines = text.split("\n")
    reviews: dict[str, Review] = {}
    problems = []
    newer = []
    for number, line in enumerate(lines, 1):
        for part in _records(line.strip(" \t\r\0")):
            try:
                review = decode(part, number)
            except NewerVersion:
                newer.append(number)
            except ValueError as error:
                # A torn last line may still be being written, and was never acknowledged.
                if number < len(lines) or not isinstance(error, Torn):
                    problems.append(Problem(str(path), number, f"The line is skipped: {error}."))
            else:
                reviews.setdefault(review.id, review)
    if newer:
        message = f"A newer rewardboard wrote {len(newer):,} of these reviews. Upgrade to apply them."
        problems.append(Problem(str(path), newer[0], message))
    return list(reviews.values()), problems


def encoding_of(head: bytes) -> str:
    """UTF-8, unless an editor or PowerShell saved the file again."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return {b'{\0"\0': "utf-16-le", b'\0{\0"': "utf-16-be"}.get(head[:4], UTF8)


def _records(line: str) -> list[str]:
    """A line is one record, unless something appended to a torn one, as `cat` of two files does."""
    if line.find(RECORD_START, 1) < 0 or _is_whole(line):
        return [line] if line else []
    head, *rest = line.split(RECORD_START)
    return [part for part in (head, *(RECORD_START + each for each in rest)) if part]


def _is_whole(line: str) -> bool:
    try:
        decode(line)
    except ValueError as error:
        return not isinstance(error, Torn)
    return True
