"""Small agent workspaces for tests of incidents: sessions, a ledger, CI runs and a repository."""

import json
from datetime import UTC, datetime, timedelta

from tests.support.commands import run_command
from tests.support.repos import Repo

START = datetime(2026, 3, 2, tzinfo=UTC)


def at(hours):
    return START + timedelta(hours=hours)


def sha(letter):
    return letter * 40


def session(id_, start, end=None, **fields):
    """A productive session that runs from one hour to another."""
    end = start + 1 if end is None else end
    times = {"start_time": at(start), "end_time": at(end), "timestamp": at(end)}
    return {"session_id": id_, "category": "code", "outcome": "productive", **times, **fields}


def runs(story, *, workflow="tests", branch="main", start=0, **fields):
    """Hourly runs from a story such as "a+ b- c?": a commit's letter, and passed, failed or cancelled."""
    conclusions = {"+": "success", "-": "failure", "?": "cancelled"}
    return [
        {
            "conclusion": conclusions[word[-1]],
            "createdAt": at(start + hour),
            "workflowName": workflow,
            "headBranch": branch,
            "headSha": sha(word[0]) if len(word) == 2 else word[:-1],
            **fields,
        }
        for hour, word in enumerate(story.split())
    ]


class Agent:
    def __init__(self, root):
        self.root = root
        self.reviews = root / "rewardboard-reviews.jsonl"
        self.repos = []
        root.mkdir(parents=True, exist_ok=True)

    def repo(self, name="site"):
        self.repos.append(Repo(self.root.parent / name))
        return self.repos[-1]

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def lines(self, name, records):
        return self.write(
            name, "".join(json.dumps(each, default=datetime.isoformat) + "\n" for each in records)
        )

    def sessions(self, *records):
        return self.lines("state/sessions/session-records.jsonl", records)

    def ledger(self, *records):
        return self.lines("state/harm-incidents.jsonl", records)

    def merges(self, *records):
        return self.lines("state/sessions/merge-deliverables.jsonl", records)

    def ci(self, records, name="state/runs.json"):
        return self.write(name, json.dumps(records[::-1], default=datetime.isoformat))

    @property
    def arguments(self):
        return [self.root, *(f"--repo={repo.path}" for repo in self.repos)]

    def run(self, *command):
        return run_command(*command, *self.arguments, "--json")

    def incidents(self):
        return self.run("incidents").json["incidents"]

    def only_incident(self):
        [incident] = self.incidents()
        return incident

    def problems(self):
        return [problem["message"] for problem in self.run("incidents").json["problems"]]

    def review(self, *arguments):
        return self.run("review", *arguments).json["incident"]

    def detector(self, name):
        return next(each for each in self.run("detectors").json["detectors"] if each["name"] == name)

    def grades(self, dimension="harm"):
        return {each["id"]: each["grades"][dimension] for each in self.run("sessions").json["sessions"]}
