"""Builds real git repositories, with fixed dates and so fixed SHAs."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

START = datetime(2026, 1, 1, tzinfo=UTC)


class Repo:
    """A repository on branch `main` with one first commit. Each commit comes an hour after the last."""

    def __init__(self, path, *, branch="main", empty=False, init=()):
        self.path = path
        self.now = START
        self._count = 0
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--template=", f"--initial-branch={branch}", *init)
        if not empty:
            self.commit("Start", {"README.md": "start\n"})

    def git(self, *arguments, given=None):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment[f"GIT_{role}_NAME"] = "Test"
            environment[f"GIT_{role}_EMAIL"] = "test@example.invalid"
            environment[f"GIT_{role}_DATE"] = self.now.isoformat()
        command = ["git", "-c", "maintenance.auto=false", *map(str, arguments)]
        given = given.encode() if isinstance(given, str) else given
        done = subprocess.run(command, cwd=self.path, env=environment, input=given, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def commit(self, message, files=None, *, at=None):
        """Commits `files` (path to text, or to None to delete; by default one new file). Gives the SHA."""
        self._count += 1
        for name, text in (
            {f"file{self._count}.txt": f"{self._count}\n"} if files is None else files
        ).items():
            file = self.path / name
            if text is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text)
        # Only these files, so that logs kept in the same folder stay out of the history.
        if files != {}:
            self.git("add", "--", *(files or [f"file{self._count}.txt"]))
        return self._finish(message, at)

    def revert(self, *shas, message=None, at=None):
        """Undoes commits or merges in one commit, with git's own message unless another is given."""
        for sha in shas:
            self.git("revert", "--no-commit", "--mainline=1", sha)
        if message is None:
            subject = self.git("log", "-1", "--format=%s", shas[0])
            message = f'Revert "{subject}"\n\n' + "\n".join(f"This reverts commit {sha}." for sha in shas)
        return self._finish(message, at)

    def restore(self, sha, message, *, at=None):
        """Commits the whole tree as it was at `sha`."""
        self.git("read-tree", "--reset", "-u", sha)
        return self._finish(message, at)

    def branch(self, name):
        """Starts a branch here and switches to it."""
        self.git("switch", "--quiet", "--create", name)

    def switch(self, name):
        self.git("switch", "--quiet", name)

    def merge(self, branch, message, *, into="main", squash=False, at=None):
        self.switch(into)
        self.git("merge", "--no-commit", "--squash" if squash else "--no-ff", branch)
        return self._finish(message, at)

    def clone(self, path, *options):
        self.git("clone", "--quiet", "--template=", *options, self.path.as_uri(), path)
        return path

    def _finish(self, message, at):
        self.now = at or self.now + timedelta(hours=1)
        self.git("commit", "--quiet", "--allow-empty", "--allow-empty-message", "--file=-", given=message)
        return self.git("rev-parse", "HEAD")
