"""Layouts and records that gptme agents really have."""

import random

import pytest

from tests.support.harm import Agent, at, session

LESSON = "---\nstatus: active\ntarget_grade: productivity\n---\n# A lesson\n"


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path / "agent")


def lessons(agent, *flags):
    return {each["path"]: each for each in agent.run("lessons", *flags).json["lessons"]}


def shown_in_every_other(agent, path, grade=lambda value: {"grades": {"productivity": value}}):
    """The lesson adds 0.4 to the grade."""
    noise = random.Random(0)
    agent.sessions(
        *(
            session(f"s{n}", n, lessons=[path] * (n % 2), **grade(0.3 + 0.4 * (n % 2) + noise.random() / 10))
            for n in range(120)
        )
    )


def test_a_bare_trajectory_grade_is_productivity(agent):
    file = agent.write("lessons/x/good.md", LESSON)
    agent.write("rewardboard.toml", "[lessons]\nper_dimension = true\n")
    shown_in_every_other(agent, "lessons/x/good.md", lambda value: {"trajectory_grade": value})
    [lesson] = lessons(agent, "--apply").values()
    assert (lesson["action"], lesson["effect"]) == ("promote", pytest.approx(0.4, abs=0.02))
    assert file.read_text() == LESSON


@pytest.mark.parametrize("moved_to", ["lessons/archive/x/old.md", "lessons/archived/old.md"])
def test_a_lesson_moved_to_the_archive_is_one_archived_lesson(agent, moved_to):
    agent.write(moved_to, LESSON)
    shown_in_every_other(agent, "lessons/x/old.md")
    [lesson] = lessons(agent).values()
    assert (lesson["status"], lesson["action"], lesson["n_with"]) == ("archived", "keep", 60)


@pytest.mark.parametrize("own", ["own.md", "git/safe.md"])
def test_lessons_in_a_submodule_are_the_agents(agent, own):
    agent.write(f"lessons/{own}", LESSON)
    agent.write("contrib/lessons/git/safe.md", LESSON.replace("active", "shared"))
    shown_in_every_other(agent, "/srv/agent/contrib/lessons/git/safe.md")
    assert {each["status"]: each["n_with"] for each in lessons(agent).values()} == {"shared": 60, "active": 0}


def test_a_lessons_own_chance_that_changes_while_grades_drift_is_no_effect(agent):
    agent.write("lessons/l.md", LESSON)
    draw, sessions, tosses = random.Random(0), [], []
    for n in range(600):
        chance, level = (0.4, 0.3) if n < 300 else (0.05, 0.7)
        sessions.append(session(f"s{n}", n, grades={"productivity": level + draw.random() / 5}))
        withheld = [{"path": "lessons/l.md", "effective_epsilon": chance}] * (draw.random() < chance)
        matched = [] if withheld else ["lessons/l.md"]
        tosses.append(
            {"ts": at(n), "session_id": f"s{n}", "epsilon": 0.4, "withheld": withheld, "matched": matched}
        )
    agent.sessions(*sessions)
    agent.lines("state/lesson-dropout/d.jsonl", tosses)
    [lesson] = lessons(agent).values()
    assert (lesson["design"], lesson["effect"]) == ("randomised", pytest.approx(0, abs=0.03))
    assert lesson["action"] != "promote"
