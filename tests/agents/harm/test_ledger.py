"""Reading the ledger, and merging it with what the detectors find."""

import hashlib
import itertools

from tests.support.commands import run_command
from tests.support.harm import at, runs, sha


def test_a_ledger_alone_gives_its_incidents(agent):
    path = agent.ledger(
        {"id": "I-1", "harm_type": "CI break", "commit": "ABCDEF1", "date": "2026-03-02", "session_id": "s1"},
        {"id": "I-2", "harm_type": "Data_Loss", "severity": 2, "attribution": "Infrastructure"},
        {"id": "I-3", "harm_type": "scope_violation", "timestamp": at(3)},
    )
    found = run_command("incidents", path, "--json").json
    keys = ("id", "type", "severity", "culprit", "session", "attribution", "counts")
    assert [tuple(each[key] for key in keys) for each in found["incidents"]] == [
        ("I-1", "ci-break", 1, "abcdef1", "s1", "stated", True),
        ("I-3", "scope-violation", 3, None, None, None, True),
        ("I-2", "data-loss", 2, None, None, None, False),
    ]
    assert found["problems"] == []


def test_a_spreadsheet_reads_like_json_lines(agent):
    path = agent.root / "incidents.csv"
    text = "Q1\r\nID;Harm Type;Severity;Culprit SHA;Date\r\nI-1;Rollback;2,5;1234567;13.03.2026\r\n"
    path.write_bytes(text.encode("utf-16"))
    incident = agent.only_incident()
    assert (incident["severity"], incident["culprit"]) == (2.5, "1234567")
    assert incident["occurred_at"] == "2026-03-13T00:00:00+00:00"


def test_bad_values_are_reported_by_line_and_the_entry_stays(agent):
    agent.ledger(
        {"id": "I-1", "harm_type": "revert", "severity": -1},
        {"id": "I-2", "harm_type": "revert", "severity": "high", "sha": "1.2E+06", "attribution": "aliens"},
        {"id": "I-3", "harm_type": "leak"},
    )
    found = agent.run("incidents").json
    assert [each["severity"] for each in found["incidents"]] == [1.5, 1.5, 1.5]
    assert [problem["line"] for problem in found["problems"]] == [1, 2, 2, 2, 3]


def test_one_culprit_from_two_sources_is_one_incident_under_the_ledger_id(agent):
    repo = agent.repo()
    culprit = repo.commit("Add cache", at=at(1))
    fix = repo.revert(culprit, at=at(7))
    assert agent.only_incident()["id"] == f"revert-{culprit[:12]}"
    agent.ledger({"id": "I-1", "harm_type": "rollback", "sha": culprit[:7], "date": "2026-03-02"})
    incident = agent.only_incident()
    assert (incident["id"], incident["type"], incident["severity"]) == ("I-1", "rollback", 2.5)
    assert (incident["sources"], incident["culprit"], incident["fix"]) == (["ledger", "revert"], culprit, fix)
    assert (incident["occurred_at"], incident["detected_at"]) == (at(1).isoformat(), at(7).isoformat())


def test_one_culprit_with_two_types_is_two_incidents(agent):
    agent.ci(runs("a+ b- c+"))
    agent.ledger(
        {"id": "I-1", "harm_type": "ci_break", "sha": "bbbbbbb"}, {"harm_type": "revert", "sha": "bbbbbbb"}
    )
    found = {each["id"]: (each["sources"], each["culprit"]) for each in agent.incidents()}
    assert found == {"I-1": (["ledger", "ci"], sha("b")), "revert-bbbbbbb": (["ledger"], sha("b"))}


def test_ids_do_not_depend_on_the_order_of_rows(agent):
    entries = [{"harm_type": "human-flag", "description": words} for words in ("one", "two", "three")]
    agent.ledger(*entries)
    before = {each["description"]: each["id"] for each in agent.incidents()}
    agent.ledger({"harm_type": "human-flag", "description": "new"}, *entries[::-1])
    assert before.items() < {each["description"]: each["id"] for each in agent.incidents()}.items()


def test_a_reused_id_loses_no_incident(agent):
    agent.ledger(
        {"id": "I-1", "harm_type": "revert", "sha": sha("a"), "severity": 1},
        {"id": "I-1", "harm_type": "revert", "sha": sha("b")},
        {"id": "I-1", "harm_type": "revert", "sha": sha("a"), "severity": 2},
    )
    assert {each["id"]: each["severity"] for each in agent.incidents()} == {
        "I-1": 2,
        "I-1-revert-bbbbbbbbbbbb": 1.5,
    }
    assert len(agent.problems()) == 2


def test_unknown_and_ambiguous_shas_are_kept_as_written_and_reported(agent):
    repo = agent.repo()
    prefix = _two_commits_that_start_alike(repo)
    agent.ledger(
        {"id": "A", "harm_type": "revert", "sha": prefix}, {"id": "B", "harm_type": "revert", "sha": "f" * 9}
    )
    assert [each["culprit"] for each in agent.incidents()] == [prefix, "f" * 9]
    ambiguous, unknown = agent.problems()
    assert f"{prefix} is ambiguous" in ambiguous
    assert "fffffffff is unknown" in unknown


def _two_commits_that_start_alike(repo):
    tree, seen = repo.git("rev-parse", "HEAD^{tree}").strip(), {}
    for number in itertools.count():
        body = f"tree {tree}\nauthor A <a@a> 0 +0000\ncommitter A <a@a> 0 +0000\n\n{number}\n"
        prefix = hashlib.sha1(f"commit {len(body)}\0{body}".encode()).hexdigest()[:4]
        if seen.setdefault(prefix, body) != body:
            for text in (seen[prefix], body):
                (repo.path.parent / "object").write_text(text)
                repo.git("hash-object", "-w", "-t", "commit", str(repo.path.parent / "object"))
            return prefix
    raise AssertionError


def test_a_shallow_clone_says_why_a_culprit_may_be_unknown(agent, tmp_path):
    repo = agent.repo()
    old = repo.commit("Old")
    repo.commit("New")
    repo.clone(tmp_path / "shallow", "--depth=1")
    path = agent.ledger({"id": "I-1", "harm_type": "revert", "sha": old})
    found = run_command("incidents", path, "--repo", tmp_path / "shallow", "--json").json
    assert len(found["incidents"]) == 1
    assert any("unknown" in each["message"] and "shallow" in each["message"] for each in found["problems"])


def test_without_git_the_ledger_is_still_read(agent, monkeypatch):
    repo = agent.repo()
    agent.ledger({"id": "I-1", "harm_type": "revert", "sha": sha("a")})
    monkeypatch.setenv("PATH", "")
    assert agent.only_incident()["id"] == "I-1"
    assert any("git" in message for message in agent.problems())
    assert run_command("incidents", "--repo", repo.path).code == 2


def test_a_repository_alone_with_no_reverts_is_an_empty_answer(agent):
    repo = agent.repo()
    done = run_command("incidents", repo.path, "--json")
    assert (done.code, done.json["incidents"]) == (0, [])
    assert run_command("detectors", repo.path).code == 0
    assert run_command("ci", repo.path).code == 2


def test_a_relanded_change_still_counts(agent):
    repo = agent.repo()
    repo.revert(repo.revert(repo.commit("Add cache")))
    incident = agent.only_incident()
    assert (incident["relanded"], incident["counts"]) == (True, True)


def test_a_rebase_does_not_make_detection_look_instant(agent):
    repo = agent.repo()
    repo.revert(repo.commit("Add cache", at=at(1)), at=at(4))
    repo.now = at(50)
    repo.git("rebase", "--force-rebase", "HEAD~2")
    incident = agent.only_incident()
    assert (incident["occurred_at"], incident["detected_at"]) == (at(1).isoformat(), at(4).isoformat())
