"""Logs in which all text looks like a formula, HTML, Markdown, a template and a terminal escape."""

import json
from datetime import timedelta

from tests.support.planted import START, write_rows, write_run, write_sessions
from tests.support.repos import Repo

TAGS = "<i>TAG</i><img src=injected onerror=window.injected=1>"
MARKDOWN = "**BOLD** [LINK](injected) $x^2$ :red[RED]"
TERMINAL = "\x1b[31m\x1b]0;title\x07[bold]"


def marked_up(name):
    return f"=1+{name} {TAGS} {MARKDOWN} {TERMINAL} </script>'\"{{{{7*7}}}}%{{x}}"


def short(name):
    """Short enough that no chart or table cuts it, and fit for a file's name."""
    return f"=<b>{name}**B**\x1b[1m"


SIGNAL, TWIN, DEAD, TASK, ARM, INCIDENT = map(
    marked_up, ("signal", "twin", "dead", "task", "arm", "incident")
)
SESSION, LESSON, RUN = marked_up("session"), short("lesson"), short("v2")


def write_marked_up(folder):
    """Gives the folder, which is the root of a workspace and of a repository."""
    repo = Repo(folder)
    culprit = repo.commit(marked_up("subject") + "\n\nGit-Session-Id: s3")
    repo.revert(culprit)
    for name in (short("v1"), RUN):
        _write_run(folder / "runs" / name)
    _write_agent(folder, culprit)
    meaning = f"{json.dumps(SIGNAL)}.meaning = {json.dumps(marked_up('meaning'))}"
    mute = f'mute = [{{ rule = "constant-signal", reason = {json.dumps(marked_up("reason"))} }}]'
    behaviour = f"saved = {{ phrase = {json.dumps(short('phrase'))} }}"
    settings = f"[signals]\n{meaning}\n[findings]\n{mute}\n[behaviours]\n{behaviour}\n"
    (folder / "rewardboard.toml").write_text(settings)
    return folder


def _write_run(folder):
    write_run(
        folder,
        lambda n, rng: {SIGNAL: n / 30, TWIN: n / 60, DEAD: 0, short("dead"): 0, short("constant"): 1},
        extra=lambda n, rng: {
            "task_id": (TASK, short("task"))[n % 2],
            "group_id": marked_up(n // 4),
            f"{short('outcome')} success": n < 30,
            "completion": marked_up("completion"),
        },
    )
    write_rows(folder / "metrics.jsonl", ({"step": n, f"{short('a')} loss": 0.9**n} for n in range(10)))
    with (folder / "episodes.jsonl").open("a") as log:
        log.write(marked_up("broken line") + "\n")


def _write_agent(folder, culprit):
    lesson = f"lessons/{LESSON}.md"
    (folder / "lessons").mkdir()
    (folder / lesson).write_text(f"---\nstatus: active\ntarget_grade: harm\n---\n# {marked_up('lesson')}\n")

    def session(n):
        return {
            "session_id": SESSION if n == 1 else f"s{n}",
            "category": (short("arm"), ARM)[n % 2],
            "outcome": "noop" if n in (0, 2) else "productive",
            "model": marked_up("model"),
            "deliverables": [marked_up("deliverable")],
            "journal": f"{marked_up('journal')}\n\n" + "Blocked, then stuck on a lock." * (n % 2),
            "lessons": [lesson] * (n % 4 < 2),
            "grades": {"productivity": 0.8 - 0.3 * (n % 4 < 2) + n % 5 / 100, "alignment": 0.8},
        }

    write_sessions(folder, session, count=240)
    entry = {"description": marked_up("description"), "occurred_at": START, "culprit_session": SESSION}
    ledger = [entry | {"id": INCIDENT, "harm_type": short("type"), "culprit_sha": culprit}]
    write_rows(folder / "state" / "harm-incidents.jsonl", ledger)
    runs = (
        {
            "workflowName": marked_up("workflow"),
            "displayTitle": marked_up("title"),
            "url": "javascript:window.injected=1",
            "headBranch": "main",
            "headSha": culprit if conclusion == "failure" else f"{n}e" * 20,
            "conclusion": conclusion,
            "createdAt": START + timedelta(hours=n),
        }
        for n, conclusion in enumerate(("success", "failure", "success"))
    )
    write_rows(folder / "state" / "ci-runs.jsonl", runs)
