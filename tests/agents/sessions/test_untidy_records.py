"""Records that other tools write, from the files to the command's answer."""

import pytest

from tests.support.harm import Agent, session


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path / "agent")


def graded(agent, deliverables):
    agent.sessions(session("a", 0, deliverables=deliverables))
    return agent.run("sessions").json["sessions"][0]["rewards"]["graded_deliverables"]


@pytest.mark.parametrize(
    ("deliverables", "reward"),
    [
        (0, 0.3),
        ("4", 0.9),
        (1234567, 0.5),
        (False, 0.3),
        (["", None, "none"], 0.3),
        ("fix: a, b (abc1234), fix: c (def5678)", 0.7),
        ("fix: a, b (abc1234)", 0.5),
        ({"commits": ["abc1234", "def5678"], "files": ["a.py", "b.py"]}, 0.9),
        ([{"value": "abc1234", "tags": []}], 0.5),
    ],
)
def test_deliverables_that_are_no_list_of_text(agent, deliverables, reward):
    assert graded(agent, deliverables) == reward


def test_a_count_of_deliverables_is_reported_once(agent):
    agent.sessions(session("a", 0, deliverables=2), session("b", 1, deliverables=3))
    assert ["read as a count" in message for message in agent.problems()] == [True]


def test_a_duplicate_of_false_is_no_duplicate(agent):
    agent.sessions(session("a", 0, duplicate_of=False), session("b", 1, duplicate_of="a"))
    assert list(agent.grades()) == ["a"]


def test_the_main_file_wins_over_any_other(agent):
    agent.sessions(session("a", 0, outcome="noop"))
    agent.lines("state/sessions/yesterday.jsonl", [session("a", 0)])
    assert agent.grades("productivity") == {"a": 0}


def test_journals_alone_are_a_workspace(agent):
    agent.write("journal/2026-03-01/work-ab12.md", "---\ncategory: code\noutcome: productive\n---\nBlocked.")
    [found] = agent.run("sessions").json["sessions"]
    assert (found["id"], found["rewards"]["graded_with_penalties"]) == ("ab12", 0.22)


def test_another_bandits_control_arm_and_outcome_column(agent):
    agent.write("rewardboard.toml", '[fields.sessions]\ncategory = "offer"\nreward = "click"')
    agent.write("log.csv", "offer,click,outcome\nnone,0,left\ncoupon,1,bought\ncoupon,1,bought\n")
    [logged] = agent.run("variants").json["variants"]
    assert {arm["arm"]: arm["alpha"] for arm in logged["arms"]} == {"none": 1, "coupon": 3}


def test_without_outcomes_only_the_logged_reward_exists(agent):
    agent.lines("log.jsonl", [{"session_id": "a", "category": "x", "reward": 1, "llm_judge_score": 0.2}])
    assert [variant["name"] for variant in agent.run("variants").json["variants"]] == ["logged"]


def test_a_scheduler_can_draw_before_any_outcome_is_known(agent):
    agent.sessions(session("a", 0, outcome="unknown"))
    assert agent.run("next").code == 2
    agent.write("rewardboard.toml", '[variants]\narms = ["code", "triage"]')
    assert set(agent.run("next").json["draws"]) == {"code", "triage"}
    assert set(agent.run("next", "--variant", "binary").json["draws"]) == {"code", "triage"}
