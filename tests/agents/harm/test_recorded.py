"""Recording an incident, dating it and correcting it."""

import pytest

from tests.support.harm import at, session, sha


@pytest.fixture
def agent(agent):
    agent.sessions(session("s1", 0), session("s2", 48))
    return agent


def test_an_edit_changes_the_incident_keeps_its_reviews_and_can_be_undone(agent):
    name = agent.review("--new", "leak", "--session", "s1", "--culprit", sha("a"), "--description", "A")["id"]
    agent.review(name, "--note", "Seen")
    edited = agent.review(name, "--severity", 3, "--type", "rollback", "--culprit", sha("b"))
    expected = {"id": name, "type": "rollback", "culprit": sha("b"), "description": "A", "note": "Seen"}
    assert edited == edited | expected == agent.only_incident()
    assert (agent.grades()["s1"], agent.problems()) == (0, [])
    assert agent.review(name, "--undo")["type"] == "leak"
    assert (agent.grades()["s1"], agent.problems()) == (0.5, [])


def test_recording_it_again_corrects_it(agent):
    agent.review("--new", "leak", "--culprit", sha("a"), "--severity", 1, "--description", "Typo")
    agent.review("--new", "leak", "--culprit", sha("a")[:9], "--description", "Right", "--session", "s2")
    incident = agent.only_incident()
    assert (incident["severity"], incident["description"], incident["session"]) == (1, "Right", "s2")


def test_the_id_that_an_edited_incident_keeps_is_not_given_out_again(agent):
    name = agent.review("--new", "leak", "--culprit", sha("a"))["id"]
    agent.review(name, "--culprit", sha("b"))
    agent.review("--new", "leak", "--culprit", sha("a"))
    assert sorted(each["culprit"] for each in agent.incidents()) == [sha("a"), sha("b")]
    assert "already has that type and culprit" in agent.run("review", name, "--culprit", sha("a")).err


def test_a_correction_that_the_ledger_would_outrank_is_refused(agent):
    agent.ledger({"id": "I-1", "harm_type": "revert", "sha": sha("a"), "severity": 1})
    again = agent.run("review", "--new", "revert", "--culprit", sha("a"), "--severity", 2)
    assert "The ledger gives the severity of I-1" in again.err
    assert "cannot be edited" in agent.run("review", "I-1", "--severity", 2).err
    assert not agent.reviews.exists()


def test_a_typed_date_is_kept_even_against_git(agent):
    culprit = agent.repo().commit("Change", at=at(0.5))
    incident = agent.review("--new", "leak", "--culprit", culprit, "--date", "2026-02-01")
    assert incident["occurred_at"] == "2026-02-01T00:00:00+00:00"
    assert agent.review(incident["id"], "--date", "2026-03-02")["occurred_at"] == at(0.5).isoformat()


def test_a_missing_date_is_the_sessions(agent):
    incident = agent.review("--new", "leak", "--session", "s1")
    assert incident["occurred_at"] == at(1).isoformat()
    assert agent.review(incident["id"], "--session", "s2")["occurred_at"] == at(49).isoformat()


@pytest.mark.parametrize(("day", "words"), [("2099-01-01", "in the future"), ("03/04/2026", "written as")])
def test_a_future_or_ambiguous_date_is_refused(agent, day, words):
    done = agent.run("review", "--new", "leak", "--session", "s1", "--date", day)
    assert (done.code, words in done.err, agent.reviews.exists()) == (2, True, False)


def flag(agent, description, author, kind="human-flag"):
    return agent.review(
        "--new", kind, "--culprit", sha("a"), "--description", description, "--author", author
    )


def accounts(agent):
    return sorted((each["description"], each["verdict"]) for each in agent.incidents())


@pytest.mark.parametrize(("kind", "second"), [("human-flag", "bo"), ("human-flag", "ada"), ("leak", "bo")])
def test_a_second_flag_on_a_commit_is_an_incident_of_its_own(agent, kind, second):
    first, other = flag(agent, "One", "ada", kind)["id"], flag(agent, "Two", second, kind)["id"]
    agent.review(other, "--description", "Two, edited")
    agent.review(first, "--verdict", "rejected")
    assert accounts(agent) == [("One", "rejected"), ("Two, edited", "confirmed")]
    for _ in range(2):
        agent.review(other, "--undo")
    assert (accounts(agent), agent.problems()) == ([("One", "rejected")], [])


def test_a_flag_stands_beside_the_ledgers(agent):
    agent.ledger({"id": "I-1", "harm_type": "human-flag", "sha": sha("a"), "description": "One"})
    flag(agent, "Two", "bo")
    assert accounts(agent) == [("One", "open"), ("Two", "confirmed")]


def test_one_revert_is_not_recorded_twice(agent):
    flag(agent, "One", "ada", "revert")
    again = agent.run("review", "--new", "rollback", "--culprit", sha("a"), "--severity", 3, "--author", "bo")
    assert ("Edit that one" in again.err, accounts(agent)) == (True, [("One", "confirmed")])


def test_recording_does_not_overrule_anothers_rejection(agent):
    agent.ledger({"id": "I-1", "harm_type": "revert", "sha": sha("a")})
    agent.review("I-1", "--verdict", "rejected", "--author", "ada")
    done = agent.run("review", "--new", "revert", "--culprit", sha("a"), "--author", "bo")
    assert ("ada has decided I-1" in done.err, agent.only_incident()["verdict"]) == (True, "rejected")
