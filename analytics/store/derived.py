"""Results kept in the cache for as long as what they were derived from stays the same."""

import contextlib
import hashlib
import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

from analytics.files import stamps
from analytics.store.cache import CacheUnwritable, Entry, cache_root

T = TypeVar("T")


def derived(owner: Path, name: str, inputs: object, compute: Callable[[], T]) -> T:
    """The result called `name` of a file or folder, computed anew if it, `inputs` or our code has changed.

    `inputs` is compared by its repr: give the settings that matter and the stamps of any other files read.
    """
    entry = Entry(owner, cache_root())
    state = _digest((stamps([owner]), inputs, _code_version()))
    file = f"{_digest(name).hex()}.derived"
    if (stored := entry.read(file)) and stored.startswith(state):
        return cast(T, pickle.loads(memoryview(stored)[len(state) :]))
    result = compute()
    with contextlib.suppress(CacheUnwritable):
        entry.write(file, state + pickle.dumps(result, pickle.HIGHEST_PROTOCOL))
    return result


def _digest(value: object) -> bytes:
    return hashlib.blake2b(ascii(value).encode(), digest_size=16).digest()


@cache
def _code_version() -> bytes:
    """By the source files, since an install from a git URL changes them under one version number."""
    return _digest(stamps(sorted(Path(__file__).parents[1].rglob("*.py"))))
