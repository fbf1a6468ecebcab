"""A log among many text files that are no logs."""

from pathlib import Path

from benchmarks.episode_logs import write_episodes
from benchmarks.harness import REWARDBOARD, Ratio, reopened_in_turns, sized

FILES = sized(20_000)
_TEXTS = ("The answer is {}, I think.\nLet me check again.\n", "worker {} started\n", "word,count\nthe,{}\n")


def measure(scratch: Path) -> list[Ratio]:
    cluttered, tidy = scratch / "cluttered" / "run", scratch / "tidy" / "run"
    for folder in (cluttered, tidy):
        write_episodes(folder / "episodes.jsonl", 2_000)
    for number in range(FILES):
        path = cluttered / "outputs" / str(number // 200) / f"sample-{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_TEXTS[number % len(_TEXTS)].format(number))
    among, alone = reopened_in_turns(*((*REWARDBOARD, "signals", folder) for folder in (cluttered, tidy)))
    assert among.output == alone.output
    return [Ratio(f"{FILES:,} stray text files beside a log, reopened", among, alone, times_as_long=2)]
