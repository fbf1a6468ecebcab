"""Degenerate logs get findings or silence, and their page and report still draw."""

import pytest

from tests.support.commands import run_command
from tests.support.pages import draw_page, page_text
from tests.support.planted import write_rows, write_sessions

NAN, HUGE = float("nan"), 1.7e308
RUNS = {
    "huge": lambda n: {
        "reward": HUGE / (1 + n % 2),
        "components": {"a": -HUGE, "b": n * 1e300},
        "solved": n < 9,
    },
    "no finite reward": lambda n: {"reward": NAN, "components": {"a": NAN, "b": 0}, "solved": True},
    "diverged": lambda n: {"reward": n if n < 20 else NAN, "components": {"a": n}, "solved": n < 9},
    "all zero": lambda n: {"reward": 0, "components": {"a": 0}, "solved": False, "group_id": n // 3},
    "no total": lambda n: {"components": {"a": n, "b": 2 * n}, "solved": n < 9},
    "sparse outcome": lambda n: {"reward": n, "solved": None if 8 < n < 22 else n < 9},
    "extreme losses": lambda n: {
        "step": n,
        "reward": 1,
        "a_loss": 10.0 ** (10 * n),
        "b_loss": 1e-300 * 0.5**n,
    },
}
SESSIONS = {
    "one arm": lambda n: {"category": "code", "journal": "Blocked."},
    "nothing productive": lambda n: {"outcome": "noop"},
    "nothing known": lambda n: {"outcome": "unknown", "category": None, "timestamp": None},
    "an arm each": lambda n: {"category": f"arm {n}", "journal": "Blocked, stuck on it." * (n % 2)},
    "rewards out of range": lambda n: {"outcome": None, "reward": n},
}


def assert_all_three_work(folder, out):
    assert run_command("check", folder, "--json").json["checks"]
    assert run_command("report", folder, "--out", out).code == 0
    text = page_text(draw_page("overview", [folder]))
    assert "passed" in text
    assert not {"nan", "inf", "nan%"} & set(text.replace(",", " ").replace(".", " ").split())


@pytest.mark.parametrize("row", RUNS.values(), ids=RUNS)
def test_odd_runs(tmp_path, row):
    for name in ("v1", "v2"):
        write_rows(tmp_path / "logs" / name / "metrics.jsonl", map(row, range(30)))
    assert_all_three_work(tmp_path / "logs", tmp_path / "report.html")


@pytest.mark.parametrize("change", SESSIONS.values(), ids=SESSIONS)
def test_odd_sessions(tmp_path, change):
    write_sessions(tmp_path / "logs", change, count=30)
    assert_all_three_work(tmp_path / "logs", tmp_path / "report.html")


def test_nothing_usable_is_no_pass(tmp_path):
    (tmp_path / "episodes.jsonl").write_text("")
    done = run_command("check", tmp_path)
    assert (done.code, done.out) == (2, "")
