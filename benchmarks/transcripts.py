"""A gigabyte of synthetic Claude Code transcripts, from cold and reopened."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.harness import REWARDBOARD, Ratio, empty_cache, time_process

SESSIONS, CALLS, CALLS_A_TURN = 700, 300, 20  # about 1.5 MB a session and 2.5 kB a line, as in public ones
MAX_MEGABYTES = 1_000
_WORDS = ("the", "test", "return", "config", "error", "{", "}", "\n", '"name"', "commit", "path")


def measure(scratch: Path) -> list[Ratio]:
    folder = scratch / "transcripts"
    folder.mkdir()
    text = " ".join(random.Random(0).choices(_WORDS, k=20_000))
    for number in range(SESSIONS):
        lines = (json.dumps(record) + "\n" for record in _records(number, text))
        (folder / f"s{number}.jsonl").write_text("".join(lines))
    gigabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e9
    command = (*REWARDBOARD, "sessions", folder, "--json")
    cold = time_process(command, before=empty_cache, repeats=1)
    reopened = time_process(command)
    assert reopened.output == cold.output
    assert len(json.loads(cold.output)["sessions"]) == SESSIONS
    assert (cold.megabytes or 0) <= MAX_MEGABYTES, cold.megabytes
    work = f"{gigabytes:.1f} GB of transcripts reopened, beside cold"
    return [Ratio(work, reopened, cold, times_faster=10, max_megabytes=MAX_MEGABYTES)]


def _records(session: int, text: str) -> Iterator[dict[str, Any]]:
    dice = random.Random(session)
    start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=session)

    def line(role: str, block: dict[str, Any], **more: Any) -> dict[str, Any]:
        time = (start + timedelta(seconds=call)).isoformat()
        place = {"sessionId": f"s{session}", "cwd": "/work/app", "gitBranch": "main", "timestamp": time}
        return {"type": role, **place, "message": {"role": role, "content": [block], **more}}

    for call in range(CALLS):
        command, output = "make test", text[: int(dice.expovariate(1 / 2_150))]
        if call % CALLS_A_TURN == 0:
            yield line("user", {"type": "text", "text": text[:200]})
        if call % 100 == 99:
            command, output = (
                "git commit -am 'fix: one more'",
                f"[main {dice.randbytes(4).hex()}] fix: one more",
            )
        use = {"type": "tool_use", "id": f"t{call}", "name": "Bash", "input": {"command": command}}
        usage = {"input_tokens": 10, "cache_read_input_tokens": 50_000, "output_tokens": 200}
        yield line("assistant", use, id=f"m{call}", model=f"model-{session % 3}", usage=usage)
        result = {"type": "tool_result", "tool_use_id": f"t{call}", "content": output}
        yield line("user", result | {"is_error": dice.random() < 0.04}) | {
            "toolUseResult": {"stdout": output}
        }
