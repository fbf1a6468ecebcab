import json

import pytest

from analytics.board import load


@pytest.mark.parametrize("letter", ["é", "語", "🙂"])
def test_a_line_torn_inside_a_character_costs_only_itself(tmp_path, letter):
    line = json.dumps({"reward": 1, "completion": letter * 300}, ensure_ascii=False).encode()
    (tmp_path / "log.jsonl").write_bytes(b"\n".join([line, line[:-103], line, line[:-104], line, b""]))
    [source] = load(tmp_path).sources().sources
    assert (source.rows, source.skipped) == (3, 2)
