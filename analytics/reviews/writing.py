"""Appending a review so that, once it is acknowledged, nothing loses it."""

import contextlib
import errno
import os
import re
import stat
import time
from collections.abc import Iterator
from io import FileIO
from pathlib import Path

from analytics.errors import RewardboardError
from analytics.reviews.reading import RECORD_START, UTF8, encoding_of
from analytics.reviews.records import Review, encode

LOCK_WAIT_SECONDS = 20.0
_HEAD_BYTES = 1 << 16
_REVIEW_KEYS = (re.compile(rb'"v"\s*:'), re.compile(rb'"incident"\s*:'))


def append_review(path: Path, review: Review) -> None:
    """Returns once the review is on disk. Raises RewardboardError, with the file as it was, if it is not."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _locked(path) as file:
            _check_holds_reviews(file)
            _append(file, encode(review))
        _sync_folder(path.resolve().parent)
    except OSError as error:
        raise RewardboardError(
            f"The review was not saved: cannot write {path} ({error.strerror}). "
            "Use --reviews FILE to keep reviews somewhere else."
        ) from error


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[FileIO]:
    """The lock is on the file itself, so it leaves nothing beside the logs and dies with its process."""
    from filelock import lock_descriptor

    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while time.monotonic() < deadline:
        with FileIO(path, "a+") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise OSError(errno.EINVAL, "it is not an ordinary file")
            # An editor or a checkout may have put another file in its place since it was opened.
            if lock_descriptor(file.fileno(), blocking=False) and os.path.samestat(status, path.stat()):
                yield file
                return
        time.sleep(0.005)
    raise OSError(errno.EBUSY, f"another process has kept it locked for {LOCK_WAIT_SECONDS:g} seconds")


def _check_holds_reviews(file: FileIO) -> None:
    """Keeps a mistyped --reviews from writing into a log."""
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    if encoding_of(head) != UTF8:
        raise OSError(errno.EINVAL, "it was saved as UTF-16, and must be UTF-8")
    first_line = head.decode(UTF8, errors="replace").strip(" \t\r\n\0").partition("\n")[0]
    # Other logs number their format too, so a record that is whole must also name an incident.
    is_torn = RECORD_START.startswith(first_line) or (
        first_line.startswith(RECORD_START) and not first_line.endswith("}")
    )
    if not (is_torn or all(key.search(head) for key in _REVIEW_KEYS)):
        raise OSError(errno.EINVAL, "it holds something other than reviews")


def _append(file: FileIO, line: bytes) -> None:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 1, 0))
    if file.read(1) not in (b"", b"\n"):
        line = b"\n" + line  # leaves a torn record on a line of its own
    try:
        while line:
            line = line[file.write(line) :]
        os.fsync(file.fileno())
    except OSError:
        with contextlib.suppress(OSError):
            file.truncate(size)
        raise


def _sync_folder(folder: Path) -> None:
    """Makes a new file's name durable. Windows and some network file systems cannot sync a folder."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
