"""Merges, grade weights and reviews after a spreadsheet or an editor has had them."""

import json

import pytest

from tests.support.commands import run_command
from tests.support.harm import session, sha

REJECTION = {"v": 1, "incident": "I", "verdict": "rejected"}


@pytest.fixture(autouse=True)
def one_incident(agent):
    agent.ledger({"id": "I", "harm_type": "revert", "sha": sha("a")})


@pytest.mark.parametrize(
    "number", ["#1234", "1234.0", "1,234", "PR #1234", "https://x.example/a/b/pull/1234"]
)
def test_a_merges_number_in_any_form(agent, number):
    agent.sessions(session("wrote", 0, deliverables=["PR #1234"]), session("merged", 1))
    agent.merges({"number": number, "merge_commit_sha": sha("a"), "session_id": "merged"})
    assert sorted(agent.only_incident()["candidates"]) == ["merged", "wrote"]


@pytest.mark.parametrize(("field", "value"), [("merge_commit_sha", "1.23E+39"), ("number", "twelve")])
def test_a_merges_unreadable_cell_is_reported(agent, field, value):
    agent.merges({"number": 12, "merge_commit_sha": sha("a"), "session_id": "s", field: value})
    assert [value in message for message in agent.problems()] == [True]


@pytest.mark.parametrize(
    ("weights", "combined", "problems"),
    [
        ({"productivity": "75%", "alignment": "25%"}, 0.75, 0),
        ([{"productivity": "0,750", "alignment": 0.25, "harm": None}], 0.75, 0),
        ({"productivity": 0.75, "alignement": 0.25}, 0.65, 1),
    ],
)
def test_grade_weights(agent, weights, combined, problems):
    agent.sessions(session("a", 0, grades={"productivity": 1, "alignment": 0}))
    agent.write("state/grading-weights.json", json.dumps(weights))
    assert agent.grades("combined")["a"] == pytest.approx(combined)
    assert len(agent.problems()) == problems


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_reviews_saved_again_by_an_editor(agent, encoding):
    agent.reviews.write_bytes(f"{json.dumps(REJECTION | {'verdict': 'Rejected'})}\r\n".encode(encoding))
    assert agent.only_incident()["verdict"] == "rejected"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (json.dumps(REJECTION | {"verdict": "nope"}), "'nope'"),
        (json.dumps([REJECTION, REJECTION]), "not a JSON object"),
        ("version https://git-lfs.github.com/spec/v1\nsize 3\n", "LFS pointer"),
    ],
)
def test_reviews_are_never_dropped_in_silence(agent, text, says):
    agent.reviews.write_text(text)
    assert [says in message for message in agent.problems()] == [True]


def test_a_review_is_not_written_into_a_log_that_has_a_version(agent):
    text = '{"v": 1, "step": 1, "reward": 0.5}\n'
    log = agent.write("../metrics.jsonl", text)
    assert run_command("review", "I", agent.root, "--reviews", log, "--note", "x").code == 2
    assert log.read_text() == text
