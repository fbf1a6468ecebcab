"""How the findings are summed up, in the same words on the page, in the report and in the terminal."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from analytics.findings.wording import listing
from dashboard.text.formatting import count

if TYPE_CHECKING:
    from analytics.findings.model import Finding, Findings


def verdict(result: Findings) -> str:
    """Such as "2 errors, 1 warning and 3 notes." """
    severities = Counter(finding.severity for finding in result.findings)
    parts = [count(number, severity) for severity, number in severities.items()]
    if not parts:
        ran = any(outcome.status != "skipped" for outcome in result.checks)
        return "No findings." if ran else "No check could run on this data."
    return f"{listing(parts)}."


def untested(result: Findings) -> str:
    """Says whose reward was tested against no outcome, and how to mend that. Empty if every one was."""
    if not result.untested:
        return ""
    runs = listing([each.run for each in result.untested])
    needs = Counter(each.needs for each in result.untested).most_common(1)[0][0]
    remedy = "Name one with --outcome FIELD, or under “How this run was read” on Signals."
    if "reward" in needs and "outcome" not in needs:
        remedy = "Name it with --reward FIELD and an outcome with --outcome FIELD."
    elif not needs.startswith("an outcome, such"):
        remedy = "To test it against another field, give --outcome FIELD."
    return f"The reward of {runs} could not be tested against any outcome: that needs {needs}. {remedy}"


def by_rule(result: Findings) -> list[list[Finding]]:
    """Each rule's findings together, the rules in the order of their worst."""
    groups = defaultdict(list)
    for finding in result.findings:
        groups[finding.rule].append(finding)
    return list(groups.values())


def wants(result: Findings) -> dict[str, list[str]]:
    """The rules that could not run, under what they need."""
    rules = defaultdict(list)
    for outcome in result.checks:
        if outcome.status == "skipped":
            rules[outcome.needs[0]].append(outcome.rule)
    return dict(sorted(rules.items(), key=lambda entry: len(entry[1])))


def tally(result: Findings) -> str:
    """Such as "5 checks passed, 1 could not run and 13 need other data." """
    passed = sum(outcome.status == "passed" for outcome in result.checks)
    tried = Counter(bool(outcome.skipped) for outcome in result.checks if outcome.status == "skipped")
    parts = [f"{count(passed, 'check')} passed"]
    parts += [f"{tried[True]} could not run"] if tried[True] else []
    parts += [f"{tried[False]} {'needs' if tried[False] == 1 else 'need'} other data"] if tried[False] else []
    muted = f" {count(len(result.muted), 'finding')} muted." if result.muted else ""
    return f"{listing(parts)}.{muted}"
