import threading
from dataclasses import replace

from analytics.board import load
from analytics.findings.watch import Watch
from tests.support.commands import run_command
from tests.support.run_logs import write_episodes


def rollouts(first, last, *, inverted):
    return [
        {"group_id": n // 4, "success": n % 2, "reward": float(n % 2 != inverted)} for n in range(first, last)
    ]


def test_a_watch_ends_when_a_growing_log_goes_wrong(tmp_path):
    write_episodes(tmp_path, rollouts(0, 40, inverted=False))
    later = threading.Timer(1, write_episodes, (tmp_path, rollouts(40, 400, inverted=True)))
    later.start()
    finished = run_command("check", tmp_path, "--watch", "--idle", 60, "--json")
    later.join()
    assert (finished.code, finished.json["findings"][0]["rule"]) == (1, "reward-ranks-failure")


def test_a_watch_over_an_idle_log_ends_and_judges_what_is_required(tmp_path):
    write_episodes(tmp_path, rollouts(0, 40, inverted=False))
    assert run_command("check", tmp_path, "--watch", "--idle", 0).code == 0
    assert run_command("check", tmp_path, "--watch", "--idle", 0, "--require", "pays-for-length").code == 1


def test_a_watch_refuses_a_missing_path_and_an_unknown_rule(tmp_path):
    assert run_command("check", tmp_path / "typo", "--watch").code == 2
    assert run_command("check", tmp_path, "--watch", "--fail-on", "typo").code == 2


def test_a_watch_asks_more_than_one_look_does(tmp_path):
    board = load(write_episodes(tmp_path, rollouts(0, 40, inverted=True)))
    result = board.check()

    def fails_at(p):
        seen = replace(result, findings=(replace(result.findings[0], p=p),))
        return Watch(["error"]).look(seen, board.training_runs, ()).failed

    assert (fails_at(0.01), fails_at(0.001)) == (False, True)
