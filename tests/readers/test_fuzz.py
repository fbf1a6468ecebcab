"""Damaged files give records or problems, and never an exception or an invented record."""

import contextlib
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.board import load
from analytics.errors import RewardboardError
from analytics.readers.json_lines import recover
from analytics.store.rows import read_table

SCALARS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text('ab{}[]":,\\ ', max_size=6)
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner),
    max_leaves=6,
)
RECORDS = st.builds(lambda step, value: {"step": step, "info": value}, st.integers(0, 9), VALUES)
SEEDS = [
    b'{"task": "a", "reward": 1.5, "components": {"x": 1}, "ts": "2026-01-02"}\n' * 3,
    b'{\n "episodes": [\n  {"reward": 1, "run": "a"},\n  {"reward": {"total": 2, "x": [1]}}\n ]\n}\n',
    b'# title\nstep;reward;"a b";episode\n1;0,5;"x\ny";1\n2;1,5;{"k": 1};1\n',
]
EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 4),
        st.sampled_from(
            [*(bytes([b]) for b in b'{}[]",:;\n\r\0\xff\\-e9 '), b"", b"null", b"1e999", b"\\ud800"]
        ),
    ),
    max_size=4,
)


@given(RECORDS, RECORDS, st.data())
@settings(max_examples=300)
def test_a_record_glued_to_a_torn_one_is_recovered_and_nothing_else(torn, whole, data):
    text = json.dumps(torn)
    cut = text[: data.draw(st.integers(1, len(text) - 1))]
    assert recover(cut)[0] == []
    records, fault = recover(cut + json.dumps(whole))
    assert (records, bool(fault)) == ([whole], True)


@given(st.sampled_from(SEEDS), EDITS)
@settings(max_examples=150)
def test_a_damaged_file_never_raises(tmp_path_factory, seed, edits):
    for place, length, insert in edits:
        at = int(place * len(seed))
        seed = seed[:at] + insert + seed[at + length :]
    path = tmp_path_factory.mktemp("fuzz") / "log"
    path.write_bytes(seed)
    table = read_table(path)
    lines = [each.line for each in (*table.rows, *table.problems) if each.line is not None]
    assert set(lines) <= set(range(1, len(seed.splitlines()) + 2))
    assert len(table.rows) <= max(seed.count(b"{"), len(seed.splitlines()))
    with contextlib.suppress(RewardboardError):
        board = load(path)
        assert sum(source.rows for source in board.sources().sources) == len(table.rows)
        json.dumps([board.signals().to_dict(), board.runs().to_dict()], allow_nan=False)
