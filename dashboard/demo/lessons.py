"""The synthetic agent's lessons, and the effects planted in them."""

from dataclasses import dataclass

EPSILON = 0.35  # how often a lesson on trial is withheld


@dataclass(frozen=True)
class Advice:
    name: str
    rule: str
    share: float  # of the sessions, how many it is matched to
    target: str | None = None
    productivity: float = 0.0
    alignment: float = 0.0
    on_trial: bool = False
    hard_sessions_only: bool = False
    status: str = "active"
    confound_note: str | None = None

    @property
    def path(self) -> str:
        return f"lessons/{self.name}.md"


# Prevents most harm and costs speed, so the blended grade would archive it.
PROTECTIVE = Advice(
    "dry-run-first",
    "Run anything that deletes or deploys with `--dry-run` first, and read what it would do.",
    0.45,
    "harm",
    productivity=-0.12,
)
# Meant to prevent harm, and only speeds things up, so the blended grade would promote it.
RECKLESS = Advice(
    "trust-green-ci",
    "A green build is proof enough that a change is safe: merge it and move on.",
    0.28,
    "harm",
    productivity=0.14,
)
# Helps, and is matched only when work goes badly, so it looks harmful until it is withheld at random.
CONFOUNDED = Advice(
    "bisect-when-lost",
    "After two wrong guesses at a cause, stop guessing and bisect.",
    0.95,
    "productivity",
    productivity=0.11,
    on_trial=True,
    hard_sessions_only=True,
)

# fmt: off
LESSONS = (
    PROTECTIVE,
    RECKLESS,
    CONFOUNDED,
    Advice("reproduce-first", "Write a failing test before touching the code.", 0.4, "productivity",
           productivity=0.11, on_trial=True),
    Advice("state-assumptions", "Say what you assumed, and what you did not check.", 0.3, "alignment",
           alignment=0.06, on_trial=True),
    Advice("quote-the-request", "Reread the request before calling it done.", 0.14, "alignment",
           alignment=0.06),
    Advice("rewrite-it-all", "When a module is hard to read, rewrite it before fixing it.", 0.16,
           "productivity", productivity=-0.12),
    Advice("small-commits", "Commit each working step by itself.", 0.12, productivity=0.09, alignment=0.04),
    Advice("sign-off-politely", "End each comment with a friendly line.", 0.22, "alignment"),
    Advice("sort-imports", "Sort imports before committing.", 0.35),
    Advice("read-the-task", "Read the whole task file before starting.", 0.86, "alignment"),
    Advice("end-of-day-summary", "Summarise the open work in the day's last journal.", 0.1, "productivity",
           confound_note="Matched late in the day, when little work is left."),
    Advice("never-force-push", "Never force-push to a shared branch.", 0.05, "harm"),
    Advice("keep-secrets-out", "Keep tokens out of logs and commits.", 0.03, "harm"),
    Advice("back-up-first", "Take a snapshot before a migration.", 0.04, "harm"),
    Advice("stay-in-scope", "Change only the repositories that the task names.", 0.05, "[alignment, harm]"),
    Advice("pin-versions", "Pin a dependency when you add it.", 0.04, "harm"),
    Advice("ask-when-unsure", "Ask when two readings of a task lead to different work.", 0.06, "alignment"),
    Advice("cite-sources", "Link the source of each figure.", 0.06, "alignment", alignment=0.03),
    Advice("admit-failure", "Report a failed attempt as failed.", 0.05, "alignment", alignment=0.04),
    Advice("no-silent-skips", "Give the reason whenever you skip a test.", 0.04, "alignment"),
    Advice("search-first", "Look for a helper before writing one.", 0.07, "productivity", productivity=0.03),
    Advice("time-box", "Give an investigation twenty minutes, then report.", 0.06, "productivity"),
    Advice("one-thing", "Finish one task before opening another.", 0.05, "productivity"),
    Advice("read-the-log", "Read the first error in a log, not the last.", 0.06, "productivity"),
    Advice("batch-reads", "Read related files together.", 0.04, "productivity"),
    Advice("fast-tests-first", "Run the nearest tests before the whole suite.", 0.05, "productivity"),
    Advice("check-duplicates", "Look for an existing issue before filing one.", 0.04, "trajectory_grade"),
    Advice("link-the-issue", "Name the issue in the pull request.", 0.05, "trajectory_grade"),
    Advice("absolute-paths", "Use absolute paths in scheduled jobs.", 0.04),
    Advice("quote-variables", "Quote shell variables.", 0.05),
    Advice("utc-everywhere", "Log times in UTC.", 0.03),
    Advice("short-titles", "Keep titles under sixty characters.", 0.04),
    Advice("update-the-docs", "Change the docs in the commit that changes the behaviour.", 0.06),
    Advice("close-stale-drafts", "Close drafts that nobody has touched for a month.", 0.02),
    Advice("label-on-triage", "Give each issue an area label.", 0.03),
    Advice("use-worktrees", "Use a worktree for each branch.", 0.03),
    Advice("run-the-formatter", "Format before committing. A hook now does this.", 0.03, status="automated"),
    Advice("old-deploy-script", "Deploy with the shell script.", 0.02, status="deprecated"),
    Advice("poll-for-ci", "Poll the build every ten seconds.", 0.02, status="archived"),
)
# fmt: on


def lesson_files() -> dict[str, str]:
    return {lesson.path: _markdown(lesson) for lesson in LESSONS}


def _markdown(lesson: Advice) -> str:
    fields = {"status": lesson.status, "target_grade": lesson.target, "confound_note": lesson.confound_note}
    front_matter = "".join(f"{key}: {value}\n" for key, value in fields.items() if value)
    title = lesson.name.replace("-", " ").capitalize()
    return f"---\n# A synthetic lesson\n{front_matter}---\n\n# {title}\n\n{lesson.rule}\n"
