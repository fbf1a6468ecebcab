import json
from pathlib import Path

import pandas as pd
import pytest

import rewardboard
from tests.support.commands import run_command
from tests.support.logs import only_run, write_log
from tests.support.pages import draw_page, page_text

DATA = Path(__file__).parents[2] / "data"
RUNS = [DATA / "runs/v1-healthy", DATA / "runs/v3-reward-hack"]


@pytest.fixture(scope="module")
def board():
    return rewardboard.load(DATA)


@pytest.mark.parametrize(
    ("command", "call"),
    [
        *((name, name) for name in ("sources", "signals", "runs", "variants", "sessions", "check")),
        *((name, name) for name in ("incidents", "ci", "detectors", "lessons")),
        (("next", "--seed", "1"), lambda board: board.next_arm(seed=1)),
        (("simulate", "--replicates", "20"), lambda board: board.simulate(replicates=20)),
        (("runs", "--curve", "kl"), lambda board: board.curves("kl")),
        (("sql", "FROM runs"), lambda board: board.sql("FROM runs")),
    ],
)
def test_a_method_returns_what_its_command_prints(board, command, call):
    result = getattr(board, call)() if isinstance(call, str) else call(board)
    printed = run_command(*([command] if isinstance(command, str) else command), DATA, "--json").json
    assert printed.pop("problems") is not None
    assert printed == json.loads(json.dumps(result.to_dict()))
    assert type(result) is getattr(rewardboard, type(result).__name__)
    assert not result.to_frame().empty


def test_a_frame_gives_what_its_file_gives():
    log = RUNS[0] / "episodes.jsonl"
    from_frame = only_run(pd.read_json(log, lines=True, precise_float=True))
    figures = [
        [(s.name, s.present, s.up, round(s.mean, 9)) for s in run.signals]
        for run in (from_frame, only_run(log))
    ]
    assert sorted(figures[0]) == sorted(figures[1])


def test_a_frame_with_mixed_types_and_a_named_index():
    frame = pd.DataFrame({"reward": [1, "2", None]}, index=pd.Index(["a", "b", "c"], name="task"))
    run = only_run(frame)
    assert (run.run, run.mean_reward, run.last_episode) == ("dataframe", 1.5, "c")


@pytest.mark.parametrize("given", [7, [{"reward": 1}], None])
def test_what_is_neither_a_path_nor_a_frame_is_refused(given):
    with pytest.raises(rewardboard.RewardboardError, match="paths or pandas DataFrames"):
        rewardboard.load(given)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("COPY runs TO '{out}'", "exactly one SELECT"),
        ("SELECT 1; SELECT 2", "exactly one SELECT"),
        ("FROM read_text('{log}')", "no file"),
        ("FROM nothing", "SHOW TABLES"),
        ("SELEC 1", "syntax error"),
    ],
)
def test_a_query_only_reads_the_tables(tmp_path, query, message):
    log = write_log(tmp_path / "log.jsonl", [{"reward": 1}])
    done = run_command("sql", query.format(log=log, out=tmp_path / "out.csv"), log)
    assert (done.code, message in done.err, list(tmp_path.iterdir())) == (2, True, [log])


def test_names_from_logs_stay_text_in_queries(tmp_path):
    name = "x'); DROP TABLE runs; --\""
    rows = [{"task": name, "reward": n, "components": {name: n}} for n in range(5)]
    board = rewardboard.load(write_log(tmp_path / "it's [a]*" / "log.jsonl", rows))
    (run,) = board.signals(tasks=name).runs
    assert (run.run, run.signals[0].name, run.signals[0].up) == ("it's [a]*", name, 4)
    assert board.sql("SELECT DISTINCT name FROM components").rows == ((name,),)


def test_the_data_page_lists_problems_by_line(tmp_path):
    write_log(tmp_path / "log.jsonl", '{"reward": 1}\nbroken\n{"reward": 2}\n')
    text = page_text(draw_page("data", [tmp_path]))
    assert "Read 2 rows from 1 file, and met 1 problem in 1 file." in text
    assert "not valid JSON" in text


def test_fields_picked_on_the_data_page_give_settings_that_work(tmp_path):
    write_log(tmp_path / "log.jsonl", [{"ret": n + 1, "dist": n, "ctrl": 1} for n in range(5)])
    page = draw_page("data", [tmp_path])
    assert "No reward was recognised" in page_text(page)
    page.selectbox[0].select("ret").run()
    page.multiselect[0].set_value(["dist", "ctrl"]).run()
    assert "Reward: ret." in page_text(page)
    next(button for button in page.button if button.label == "Save settings").click().run()
    run = only_run(tmp_path)
    assert ([signal.name for signal in run.signals], run.unexplained) == (["dist", "ctrl"], 0)


def test_a_library_of_lessons_inside_a_workspace_needs_no_choice(tmp_path):
    write_log(tmp_path / "state/s.jsonl", [{"session_id": "a", "category": "code", "outcome": "noop"}])
    write_log(tmp_path / "contrib/lessons/shared.md", "---\nstatus: active\n---\n")
    assert len(rewardboard.load(tmp_path).sessions().sessions) == 1


def test_reviews_stay_in_force_when_the_root_moves(tmp_path):
    sessions = write_log(tmp_path / "a/s.jsonl", [{"session_id": "a", "outcome": "noop"}])
    ledger = write_log(tmp_path / "b/l.jsonl", [{"id": "i", "harm_type": "revert"}])
    rewardboard.load(ledger).review("i", verdict="rejected")
    board = rewardboard.load([sessions, ledger])
    assert (board.incidents().incidents[0].verdict, board.problems) == ("rejected", ())
