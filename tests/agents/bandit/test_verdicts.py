"""What the commands conclude from a bandit's own log, and what they say to do."""

import random

import pytest

from tests.support.commands import run_command

TINY = [(1, 1), (0, 2), (2, 3), (3, 3), (1, 2), (4, 5), (0, 1)]


def write(tmp_path, *arms):
    """Each arm is (successes, pulls)."""
    rows = [
        f"{name},{int(n < wins)}"
        for name, (wins, pulls) in zip("ABCDEFGHIJ", arms, strict=False)
        for n in range(pulls)
    ]
    random.Random(0).shuffle(rows)
    (tmp_path / "log.csv").write_text("\n".join(["arm,reward", *rows]))
    return tmp_path / "log.csv"


@pytest.mark.parametrize(
    ("arms", "differ"),
    [
        ([(200, 250), (61, 66), *TINY], True),
        ([(200, 250), (54, 66), *TINY], False),
        ([(900, 1000), (900, 1000), (1, 10)], True),
    ],
    ids=["large arms differ", "large arms are alike", "a small arm is far off"],
)
def test_tiny_arms_hide_no_difference_and_make_none(tmp_path, arms, differ):
    [logged] = run_command("variants", write(tmp_path, *arms), "--json").json["variants"]
    assert logged["beyond_noise"] is differ


@pytest.mark.parametrize(
    ("arms", "on_variants", "on_simulate"),
    [
        (
            [(20, 100), (80, 100)],
            "Favour B",
            "Let your bandit learn from the log's own reward: it would pick B",
        ),
        ([(50, 100), (52, 100)], "Keep playing B and A", "simulate again when there are more sessions"),
        ([(50, 100)], "Play another arm", "Play another arm"),
    ],
)
def test_a_verdict_says_what_to_do_next(tmp_path, arms, on_variants, on_simulate):
    log = write(tmp_path, *arms)
    assert on_variants in run_command("variants", log).out
    assert on_simulate in run_command("simulate", log, "--replicates", 40, "--json").json["advice"]


def test_the_new_bandit_and_the_past_picks_cannot_be_swapped(tmp_path):
    shown = run_command("simulate", write(tmp_path, (2, 10), (8, 10)), "--replicates", 2).out
    assert "bandit on the log's reward" in shown
    assert "past picks, replayed" in shown
    assert not {"logged", "history"} & set(shown.split())
