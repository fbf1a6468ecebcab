"""Transcripts as each agent writes them, and the places in git where tools keep them."""

import json
from datetime import timedelta

from tests.support.repos import START

CLAUDE = "\n\nCo-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>"


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


class Claude:
    """Builds a Claude Code transcript, a second a line."""

    def __init__(self, session="s1", *, model="claude-opus-4-5-20251101", at=START, **fields):
        self.now, self.model = at, model
        self.fields = {"sessionId": session, "cwd": "/home/me/site", "gitBranch": "main", **fields}
        self.records = [{"type": "file-history-snapshot", "messageId": "m", "snapshot": {}}]

    def add(self, role, content, *, extra=None, **message):
        self.now += timedelta(seconds=1)
        head = {"type": role, "timestamp": self.now.isoformat(), **self.fields, **(extra or {})}
        self.records.append(head | {"message": {"role": role, "content": content, **message}})
        return self

    def prompt(self, text, at=None):
        self.now = at or self.now
        return self.add("user", text)

    def tool(self, name, given, answer="", *, error=False):
        key = f"t{len(self.records)}"
        usage = {"input_tokens": 1, "cache_read_input_tokens": 99, "output_tokens": 10}
        use = {"type": "tool_use", "id": key, "name": name, "input": given}
        for block in ({"type": "text", "text": "On it."}, use):
            self.add("assistant", [block], id=f"m{key}", model=self.model, usage=usage)
        return self.add(
            "user", [{"type": "tool_result", "tool_use_id": key, "content": answer, "is_error": error}]
        )

    def commit(self, sha, subject):
        return self.tool(
            "Bash", {"command": f'git commit -m "{subject}"'}, f"[main {sha[:7]}] {subject}\n 1 file"
        )

    @property
    def text(self):
        return json_lines(self.records)

    def write(self, folder, name=None):
        path = folder / (name or f"{self.fields['sessionId']}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text)
        return path


def store(repo, ref, files):
    """Points a ref at a commit of just these files."""
    entries = "".join(
        f"M 100644 inline {name}\ndata {len(text.encode())}\n{text}\n" for name, text in files.items()
    )
    head = f"commit {ref}\ncommitter Test <test@example.invalid> 0 +0000\ndata 0\n"
    repo.git("fast-import", "--quiet", "--force", given=head + entries)


def checkpoint(folder, session, transcript=None, touched=()):
    """The files of one session in one of Entire's checkpoints."""
    about = json.dumps({"session_id": session, "agent": "Claude Code", "files_touched": list(touched)})
    return {f"{folder}/metadata.json": about} | ({f"{folder}/full.jsonl": transcript} if transcript else {})
