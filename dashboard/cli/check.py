"""`rewardboard check`: the findings, and an exit code for scripts."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from itertools import groupby
from typing import TYPE_CHECKING

from dashboard.cli import options, output
from dashboard.cli.progress import terminal_progress
from dashboard.text.finding_text import tally, verdict

if TYPE_CHECKING:
    from analytics.findings.model import Findings

FAILED = 1
_SHOWN_PER_RULE = 10
_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold"}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_common(parser)
    parser.add_argument(
        "--fail-on",
        action="append",
        metavar="LEVEL|RULE",
        help="exit 1 on a finding this severe (error, the default; warning; note) or of this rule",
    )


def run(args: Namespace) -> int:
    board = options.load_board(args)
    fail_on = [name.strip() for names in args.fail_on or ["error"] for name in names.split(",")]
    with terminal_progress() as progress:
        result = board.check(fail_on=fail_on, progress=progress)
    output.emit(args, result, board.problems, lambda: _show(result, len(board.workspaces) > 1))
    for outcome in result.checks:
        if outcome.rule in fail_on and outcome.status == "skipped":
            output.warn(f"warning: {outcome.rule} could not run: it needs {outcome.needs[0]}")
    return FAILED if result.failed else 0


def _show(result: Findings, name_workspaces: bool) -> None:
    for (severity, rule), group in groupby(result.findings, lambda finding: (finding.severity, finding.rule)):
        findings = list(group)
        output.line(f"{severity}: {rule}", _STYLES[severity])
        for finding in findings[:_SHOWN_PER_RULE]:
            place = f"{finding.workspace}: " if name_workspaces and finding.workspace else ""
            output.line(f"  - {place}{finding.message}")
        if len(findings) > _SHOWN_PER_RULE:
            output.line(f"  - and {len(findings) - _SHOWN_PER_RULE:,} more, which --json lists")
        output.line(f"  What to do: {findings[0].advice}", "dim")
        output.line()
    output.line(f"{verdict(result)} {tally(result)}", "bold")
