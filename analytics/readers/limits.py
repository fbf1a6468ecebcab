"""The sizes past which input is refused, each with the message that names it."""

MIB = 1 << 20
GIB = 1 << 30

LINE_BYTES = 32 * MIB
NESTING = 100
NAMES = 20_000
DOCUMENT_BYTES = 2 * GIB
GZIP_BYTES = GIB
GZIP_RATIO = 1_000

LINE_TOO_LONG = f"the line is longer than the limit of {LINE_BYTES // MIB} MiB"
NESTED_TOO_DEEP = f"the record is nested deeper than the limit of {NESTING} levels"
TOO_MANY_NAMES = f"it has more distinct field names than the limit of {NAMES:,} in a run"
DOCUMENT_TOO_LARGE = (
    f"it is larger than the limit of {DOCUMENT_BYTES // GIB} GiB for a single document; "
    "JSON Lines has no such limit"
)
MEMBER_TOO_LARGE = f"a file in the archive unpacks to more than the limit of {DOCUMENT_BYTES // GIB} GiB"
ARCHIVE_BOMB = f"it unpacks to more than the limit of {GZIP_BYTES // GIB} GiB at over {GZIP_RATIO:,} to 1"
GZIP_BOMB = (
    f"it unpacks to more than the limit of {GZIP_BYTES // GIB} GiB at over {GZIP_RATIO:,} to 1; "
    "unpack it first if it really is a log"
)
