"""Sessions that each have a journal file, from cold and reopened."""

from pathlib import Path

import orjson

from benchmarks.bandit import session_records
from benchmarks.harness import REWARDBOARD, Ratio, in_turns, on_processor, sized

SESSIONS = sized(100_000)


def measure(scratch: Path) -> list[Ratio]:
    folder = write_workspace(scratch / "agent", SESSIONS)
    command = (*REWARDBOARD, "variants", folder, "--json")
    cold = on_processor(*command, cold=True)()
    (reopened,) = in_turns({"reopened": on_processor(*command)}, rounds=3).values()
    assert reopened.output == cold.output
    work = f"`variants` on {SESSIONS:,} sessions with journal files, reopened, against cold"
    return [Ratio(work, reopened, cold, times_faster=10)]


def write_workspace(folder: Path, count: int) -> Path:
    (folder / "state").mkdir(parents=True)
    with (folder / "state" / "session-records.jsonl").open("wb") as log:
        for record in session_records(count):
            name = f"journal/{str(record['timestamp'])[:10]}/session-{record['session_id']}.md"
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(str(record.pop("journal")))
            log.write(orjson.dumps(record | {"journal_path": name}) + b"\n")
    return folder
