import csv
import gzip
import json
import random

import pytest

from tests.support.commands import run_command
from tests.support.histories import ONE_MESSY, planted, write_records, write_sessions

ARMS = ("code", "strategic", "content", "infrastructure")
# Posterior means of the four arms; dispersion and discriminability without and with unplayed arms; P(code).
CASCADE = {
    "binary": ([0.8657, 0.7059, 0.6800, 0.7708], [0.0827, 0.1857], [0.1467, 0.3657], 0.885),
    "graded_deliverables": ([0.7522, 0.6456, 0.6000, 0.5917], [0.0738, 0.1606], [0.0952, 0.2522], 0.836),
    "graded_with_penalties": ([0.7257, 0.6179, 0.5592, 0.3902], [0.1402, 0.3355], [0.1150, 0.3355], 0.861),
    "graded_relative": ([0.5287, 0.5118, 0.5143, 0.5132], [0.0079, 0.0169], [0.0107, 0.0287], 0.281),
}


@pytest.fixture
def log(tmp_path):
    return write_sessions(tmp_path / "session-records.jsonl", planted(ONE_MESSY, 60, 0))


def test_the_cascade_case(shared):
    played = run_command("variants", shared / "cases/cascade", "--json").json
    everything = run_command("variants", shared / "cases/cascade", "--include-unplayed", "--json").json
    assert (played["sessions"], played["problems"]) == (200, [])
    assert [variant["name"] for variant in played["variants"]] == list(CASCADE)
    for variant, wider in zip(played["variants"], everything["variants"], strict=True):
        means, spread, wider_spread, best = CASCADE[variant["name"]]
        arms = {arm["arm"]: arm for arm in variant["arms"]}
        assert [arms[name]["n"] for name in ARMS] == [65, 66, 23, 46]
        assert [arms[name]["mean"] for name in ARMS] == pytest.approx(means, abs=6e-5)
        assert [variant["dispersion"], variant["discriminability"]] == pytest.approx(spread, abs=6e-5)
        assert [wider["dispersion"], wider["discriminability"]] == pytest.approx(wider_spread, abs=6e-5)
        assert arms["code"]["p_best"] == pytest.approx(best, abs=6e-4)
    gaps = {gap["arm"]: gap["gap"] for gap in played["penalty_gaps"]}
    assert [gaps[name] for name in ARMS] == pytest.approx([-0.140, -0.088, -0.121, -0.381], abs=6e-4)


@pytest.mark.parametrize(("folder", "rate"), [("bts", 0.0069), ("random", 0.0046)])
def test_open_bandit_click_rates(shared, folder, rate):
    (logged,) = run_command("variants", shared / "real/open-bandit" / folder, "--json").json["variants"]
    assert (logged["name"], len(logged["arms"])) == ("logged", 34)
    assert sum(arm["alpha"] - 1 for arm in logged["arms"]) / 10_000 == pytest.approx(rate)


def test_open_bandit_off_policy(shared):
    result = run_command("simulate", shared / "real/open-bandit/bts", "--replicates", 2, "--json").json
    uniform = result["off_policy"][0]
    assert (uniform["policy"], len(result["off_policy"])) == ("uniform", 35)
    assert [uniform["ips"], uniform["snips"], uniform["ess"]] == pytest.approx(
        [0.0030086, 0.0031894, 655.7], rel=1e-4
    )


def test_with_clicks_shuffled_no_policy_beats_uniform(shared, tmp_path):
    with gzip.open(shared / "real/open-bandit/random/men.csv.gz", "rt") as file:
        rows = [(row["timestamp"], row["item_id"], int(row["click"])) for row in csv.DictReader(file)]
    clicks = random.Random(0).sample([click for _, _, click in rows], len(rows))
    shuffled = (
        {"timestamp": time, "item": item, "click": click}
        for (time, item, _), click in zip(rows, clicks, strict=True)
    )
    write_records(tmp_path / "log.jsonl", shuffled)
    (tmp_path / "rewardboard.toml").write_text('[fields.sessions]\ncategory = "item"\nreward = "click"')
    result = run_command("simulate", tmp_path, "--json").json
    assert result["reference"] == "uniform"
    assert [policy["verdict"] for policy in result["policies"]] == [
        "no difference",
        None,
        *["no difference"] * 2,
    ]


def test_sessions_lists_what_was_charged(log):
    sessions = run_command("sessions", log, "--json").json["sessions"]
    assert len(sessions) == 60
    assert set(sessions[0]["grades"]) == {"productivity", "alignment", "harm", "combined"}
    for each in sessions:
        charged = sum(penalty["amount"] for penalty in each["penalties"])
        expected = max(0, each["rewards"]["graded_deliverables"] - charged)
        assert each["rewards"]["graded_with_penalties"] == pytest.approx(expected)


def test_next_draws_over_unplayed_arms_too_and_afresh_without_a_seed(log):
    (log.parent / "rewardboard.toml").write_text('[variants]\narms = ["new"]')
    drawn = run_command("next", log, "--seed", 1, "--json").json
    assert set(drawn["draws"]) == {*ONE_MESSY, "new"}
    assert run_command("next", log, "--seed", 1).out == max(drawn["draws"], key=drawn["draws"].get) + "\n"
    assert run_command("next", log, "--json").json != run_command("next", log, "--json").json


def test_a_saved_state_alone(tmp_path):
    state = tmp_path / "bandit-state.json"
    state.write_text(
        json.dumps({"arms": {"code": {"alpha": 900, "beta": 100}, "docs": {"alpha": 1, "beta": 99}}})
    )
    assert run_command("next", state).out == "code\n"
    assert "favours code" in run_command("variants", state).out
    assert run_command("simulate", state).code == 2


@pytest.mark.parametrize(
    ("command", "words"),
    [("variants", "Penalty gaps"), ("sessions", "The last 50 of 60"), ("simulate", "best_arm")],
)
def test_tables_for_people(log, command, words):
    assert words in run_command(command, log).out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["variants", "--last", 0], "1 or more, but is 0"),
        (["variants", "--decay", "nan"], "at most 1, but is nan"),
        (["variants", "--since", "soon"], "2026-03-01"),
        (["simulate", "--replicates", 0], "from 1 to 10,000, but is 0"),
        (["simulate", "--yardstick", "best"], "one of binary"),
        (["next", "--variant", "logged"], "No session has a reward"),
        (["next", "--seed", -1], "0 or more"),
        (["sessions", "--arm", "nope"], "one of code"),
    ],
)
def test_bad_options_are_explained(log, arguments, words):
    done = run_command(*arguments, log)
    assert (done.code, words in done.err) == (2, True), done.err


def test_no_category_at_all(tmp_path):
    write_records(tmp_path / "log.jsonl", [{"session_id": "a", "category": None, "outcome": "productive"}])
    done = run_command("variants", tmp_path)
    assert (done.code, "has a category" in done.err) == (2, True)
    assert run_command("sessions", tmp_path, "--json").json["sessions"][0]["rewards"]["binary"] == 1
