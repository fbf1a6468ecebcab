"""A finding, and the result of checking every rule."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from analytics.findings.sketches import Sketch
from analytics.results import INTERNAL, Result

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")  # worst first


@dataclass(frozen=True)
class Finding:
    """What one rule found about one subject. `link` is the dashboard's route to the evidence."""

    rule: str
    severity: Severity
    subject: str
    message: str
    advice: str
    link: str
    runs: tuple[str, ...]
    workspace: str | None
    sketch: Sketch = field(metadata=INTERNAL, repr=False)


@dataclass(frozen=True)
class MutedFinding:
    """A finding that the settings silence, with the reason that they give."""

    rule: str
    severity: Severity
    subject: str
    message: str
    reason: str


@dataclass(frozen=True)
class RuleOutcome:
    """How one rule fared. `checked` and `skipped` count runs, pairs of runs or workspaces."""

    rule: str
    status: Literal["found", "muted", "passed", "skipped"]
    checked: int
    skipped: int
    needs: tuple[str, ...]  # what was wanting where it was skipped


@dataclass(frozen=True)
class Findings(Result):
    """Findings, worst first. `failed` is true when one of them meets `fail_on`."""

    findings: tuple[Finding, ...]
    muted: tuple[MutedFinding, ...]
    checks: tuple[RuleOutcome, ...]
    failed: bool

    def _rows(self) -> Iterable[Any]:
        return self.findings
