"""For each rule about an agent's sessions, a planted case and a near miss."""

import json

import pytest

from tests.support.planted import START, found, outcome, passes, write_sessions

MESSY = "Blocked, then stuck on a lock."


def write_state(folder, **selections):
    arms = {arm: {"alpha": 2, "beta": 2, "total_selections": n} for arm, n in selections.items()}
    (folder / "state" / "bandit-state.json").write_text(json.dumps({"arms": arms}))


def ops_is_messy(journal, *, every=1, noops="code"):
    def change(n):
        is_noop = n in ((0, 2) if noops == "code" else (1, 3))
        messy = {"journal": journal} if n % (2 * every) == 1 else {}
        return messy | ({"outcome": "noop", "deliverables": []} if is_noop else {})

    return change


def test_hidden_penalty_gap(tmp_path):
    write_sessions(tmp_path, ops_is_messy(MESSY))
    [finding] = found(tmp_path, "hidden-penalty-gap")
    assert finding.subject == "ops"
    assert "lose 0.20 each to penalties, against 0.00 elsewhere" in finding.message


@pytest.mark.parametrize(
    ("change", "count"),
    [
        (ops_is_messy("Blocked.", every=2), 600),
        (ops_is_messy(MESSY, noops="ops"), 60),
        (ops_is_messy("Blocked, stuck on a mistake, deferred.", every=5), 24),
    ],
    ids=["by only 0.04", "last under binary too", "not significant"],
)
def test_no_hidden_penalty_gap(tmp_path, change, count):
    write_sessions(tmp_path, change, count=count)
    assert passes(tmp_path, "hidden-penalty-gap")


def test_unplayed_arms(tmp_path):
    """Both arms always succeed, so only an arm at 0.5 gives binary any spread."""
    write_sessions(tmp_path, lambda n: {"deliverables": ["a", "b"][: 1 + n % 2]})
    assert passes(tmp_path, "unplayed-arms")
    (tmp_path / "rewardboard.toml").write_text('[variants]\narms = ["never"]\n')
    [finding] = found(tmp_path, "unplayed-arms")
    assert finding.subject == "never"
    assert finding.message.startswith("binary seems")


def test_an_unplayed_arm_that_changes_nothing(tmp_path):
    write_sessions(tmp_path, lambda n: {"outcome": ("productive", "failed")[n % 2]})
    (tmp_path / "rewardboard.toml").write_text('[variants]\narms = ["never"]\n')
    assert passes(tmp_path, "unplayed-arms")


@pytest.mark.parametrize(
    ("saved", "stale"),
    [({"code": 30}, ["ops"]), ({"code": 23, "ops": 30}, ["code"]), ({"code": 24, "ops": 36, "new": 0}, [])],
)
def test_stale_bandit_state(tmp_path, saved, stale):
    write_sessions(tmp_path)
    write_state(tmp_path, **saved)
    assert [finding.subject for finding in found(tmp_path, "stale-bandit-state")] == stale
    assert outcome(tmp_path, "stale-bandit-state").checked == 1


@pytest.mark.parametrize(("piled", "status"), [(6, "found"), (5, "passed")])
def test_timestamp_pileup(tmp_path, piled, status):
    write_sessions(
        tmp_path, lambda n: {"timestamp": START.replace(microsecond=n)} if n < piled else {}, count=100
    )
    assert outcome(tmp_path, "timestamp-pileup").status == status


def test_dates_without_times_are_no_pileup(tmp_path):
    write_sessions(tmp_path, lambda n: {"timestamp": f"2026-01-{n // 10 + 1:02}"})
    assert outcome(tmp_path, "timestamp-pileup").status == "skipped"


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"outcome": "noop"}, "found"),
        ({"outcome": "noop", "deliverables": []}, "passed"),
        ({"outcome": "failed"}, "passed"),
    ],
)
def test_outcome_contradiction(tmp_path, change, status):
    write_sessions(tmp_path, lambda n: change if n == 5 else {})
    assert outcome(tmp_path, "outcome-contradiction").status == status


@pytest.mark.parametrize(
    ("listed", "status"),
    [
        ({1: ["9fceb02d0ae5"], 2: ["fix: retry (9fceb02)"]}, "found"),
        ({1: ["9fceb02d0ae5", "fix: retry (9fceb02)"]}, "passed"),
        ({1: ["9fceb02d0ae5"], 2: ["9fceb02aaaaa"]}, "passed"),
        ({1: ["README.md"], 2: ["README.md"]}, "passed"),
    ],
    ids=["two forms", "one session", "one prefix", "no commit"],
)
def test_shared_deliverable(tmp_path, listed, status):
    write_sessions(tmp_path, lambda n: {"deliverables": listed[n]} if n in listed else {})
    assert outcome(tmp_path, "shared-deliverable").status == status


@pytest.mark.parametrize(("logged", "status"), [(0.5, "found"), (0.66, "passed")])
def test_grade_mismatch(tmp_path, logged, status):
    """0.40 × 0.5 + 0.35 × 0.6 + 0.25 × 1 = 0.66."""
    grades = {"productivity": 0.5, "alignment": 0.6, "harm": 1}
    write_sessions(tmp_path, lambda n: {"grades": grades, "trajectory_grade": logged if n == 9 else 0.66})
    assert outcome(tmp_path, "grade-mismatch").status == status


@pytest.mark.parametrize(
    ("gap", "noise", "status"), [(0.15, 0.02, "found"), (0.03, 0.001, "passed"), (0.06, 0.2, "passed")]
)
def test_judge_mix(tmp_path, gap, noise, status):
    def judged(n):
        return {
            "llm_judge_model": f"judge-{n % 2}",
            "llm_judge_score": 0.5 + gap * (n % 2) + noise * (n % 5 - 2),
        }

    write_sessions(tmp_path, judged)
    assert outcome(tmp_path, "judge-mix").status == status


@pytest.mark.parametrize(
    ("field", "subject"),
    [("category", "category"), ("journal", "journal"), ("llm_judge_score", "alignment grade")],
)
@pytest.mark.parametrize("missing", [31, 30])
def test_low_coverage(tmp_path, field, subject, missing):
    write_sessions(tmp_path, lambda n: {"llm_judge_score": 0.7} | ({field: None} if n < missing else {}))
    assert [finding.subject for finding in found(tmp_path, "low-coverage")] == [subject] * (missing > 30)
