from rewardboard import load
from tests.support.logs import write_log


def test_long_texts_are_kept_whole_and_told_apart_by_their_ends(tmp_path):
    opening = "é" * 700
    prompts = [opening + "a", opening + "b", f" {opening}a\n", "short", " " * 2_000 + "short"]
    rows = [{"task": text, "prompt": text, "completion": "7", "reward": 1} for text in prompts]
    board = load(write_log(tmp_path / "log.jsonl", rows))
    tasks, texts = zip(*board.sql("SELECT task, prompt FROM episodes ORDER BY episode").rows, strict=True)
    assert list(texts) == prompts
    assert [tasks.index(task) for task in tasks] == [0, 1, 0, 3, 3]
    assert tasks[0].startswith("é" * 120 + "…")
