"""Files that live in git and in no work tree, such as notes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from analytics.agents.harm.git.program import Git


def refs_like(git: Git, *patterns: str) -> list[str]:
    """What the matching refs point at, each once."""
    return list(dict.fromkeys(git.ask("for-each-ref", "--format=%(objectname)", *patterns).split()))


def list_blobs(git: Git, tip: str) -> dict[str, str]:
    """The id of each file under a commit, by its path."""
    listing, _ = git.read("ls-tree", "-r", "-z", "--full-tree", tip)
    entries = (entry.partition("\t") for entry in listing.decode(errors="replace").split("\0")[:-1])
    return {path: about.split()[2] for about, _, path in entries}


def blob_sizes(git: Git, blobs: Iterable[str]) -> dict[str, int]:
    """Those that the clone lacks are left out."""
    listing, _ = git.read("cat-file", "--batch-check=%(objectname) %(objectsize)", lines=blobs)
    answers = (line.split() for line in listing.decode().splitlines())
    return {blob: int(size) for blob, size in answers if size.isdigit()}


def read_blobs(git: Git, blobs: Iterable[str]) -> Iterator[bytes]:
    """Each one's content, with one in memory at a time. One that the clone lacks is empty."""
    with suppress(BrokenPipeError), git.start("cat-file", "--batch") as process:
        assert process.stdin is not None
        assert process.stdout is not None
        for blob in blobs:
            size = b""
            with suppress(OSError):  # git gives up at the first file that a partial clone lacks
                process.stdin.write(f"{blob}\n".encode())
                process.stdin.flush()
                size = process.stdout.readline().rstrip().rpartition(b" ")[2]
            yield process.stdout.read(int(size) + 1)[:-1] if size.isdigit() else b""
