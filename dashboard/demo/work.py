"""The kinds of work that the synthetic agent chooses between, and the words that it uses for each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Category:
    name: str
    weight: int  # how often it is picked
    productive: float
    mess: float  # the chance of each kind of trouble
    commits: tuple[int, int]
    productivity: float
    alignment: float
    prefix: str
    suffix: str
    topics: tuple[str, ...]
    verbs: tuple[str, ...]
    doings: tuple[str, ...]


# fmt: off
CATEGORIES = (
    Category(
        "code", 29, 0.86, 0.04, (2, 4), 0.76, 0.82, "fix", "py",
        ("parser", "scheduler", "search index", "rate limiter", "exporter", "config loader", "job queue"),
        ("speed up", "simplify", "add tests for", "handle nulls in", "add types to", "plug a leak in"),
        ("Reproduced a crash in the {} and fixed it.", "Profiled the {} and removed a quadratic loop.",
         "Split the {} into two modules.", "Worked through review comments on the {}."),
    ),
    Category(
        "infrastructure", 24, 0.94, 0.55, (1, 3), 0.68, 0.68, "ops", "sh",
        ("deploy job", "DNS records", "backup job", "build runners", "TLS renewal", "log shipping"),
        ("patch", "reconfigure", "add retries to", "migrate", "raise limits on", "add alerts for"),
        ("Moved the {} to the new cluster.", "Chased an alert about the {}.",
         "Upgraded the {} on staging, then production.", "Rebuilt the {} after a disk filled."),
    ),
    Category(
        "research", 15, 0.74, 0.05, (1, 4), 0.76, 0.84, "notes", "md",
        ("cache study", "latency survey", "cost model", "eval design", "storage review"),
        ("extend", "add data to", "summarise", "add a chart to", "revise"),
        ("Ran three experiments for the {}.", "Read the prior work behind the {}.",
         "Checked last week's figures in the {}."),
    ),
    Category(
        "triage", 15, 0.8, 0.04, (1, 3), 0.72, 0.82, "chore", "md",
        ("bug backlog", "label guide", "review queue", "release list", "support inbox"),
        ("prune", "sort", "update", "merge duplicates in", "reprioritise"),
        ("Went through the {}, oldest first.", "Closed what was already fixed in the {}.",
         "Asked for details on six items in the {}."),
    ),
    Category(
        "content", 13, 0.76, 0.05, (1, 3), 0.72, 0.8, "docs", "md",
        ("tutorial", "changelog", "API guide", "launch post", "FAQ"),
        ("draft", "shorten", "add examples to", "proofread", "restructure"),
        ("Rewrote the opening of the {}.", "Ran every example in the {}.",
         "Brought the {} up to date with the release."),
    ),
)

# One tuple for each penalty family.
TROUBLES = (
    ("Blocked on a missing credential for an hour.", "DNS not propagating, so the switch was blocked.",
     "CI still failing on the runner image.", "Blocked by a quota, then blocked again on approval."),
    ("The rollout hit a timeout halfway.", "Got stuck on a stale lock file.",
     "The job was interrupted and had to start over."),
    ("My mistake: I edited the wrong environment.", "Self-corrected after misreading the config.",
     "The first attempt caused a regression."),
    ("The clean-up is deferred.", "Verification is not finished.", "The rest is for the next session."),
)
# Several of these look like penalty phrases and must not match.
CLEAN_ENDINGS = (
    "Done, and the checks pass.", "Finished with no regressions.", "Added a regression test as well.",
    "This unblocked two other tasks.", "Went as planned.", "Smaller than expected.",
    "Done; `timeout=30` stays as it was.", "The release is no longer blocked.", "Ready for review.",
)
EMPTY_ENDINGS = {
    "noop": ("Nothing needed changing.", "Already done upstream.", "Found nothing worth committing."),
    "failed": ("The approach did not work; I threw it away.", "Could not get the checks to pass."),
    "unknown": ("The log ends here.",),
}
# fmt: on
