"""How the findings are summed up, in the same words on the page, in the report and in the terminal."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from dashboard.formatting import count

if TYPE_CHECKING:
    from analytics.findings.model import Finding, Findings


def verdict(result: Findings) -> str:
    """Such as "2 errors, 1 warning and 3 notes." """
    severities = Counter(finding.severity for finding in result.findings)
    parts = [count(number, severity) for severity, number in severities.items()]
    if not parts:
        ran = any(outcome.status != "skipped" for outcome in result.checks)
        return "No findings." if ran else "No check could run on this data."
    return f"{', '.join(parts[:-1])} and {parts[-1]}." if len(parts) > 1 else f"{parts[0]}."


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
    """Such as "12 checks passed, and 3 could not run." """
    statuses = Counter(outcome.status for outcome in result.checks)
    skipped = f", and {statuses['skipped']} could not run" if statuses["skipped"] else ""
    muted = f" {count(len(result.muted), 'finding')} muted." if result.muted else ""
    return f"{count(statuses['passed'], 'check')} passed{skipped}.{muted}"
