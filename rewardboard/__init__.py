"""A dashboard that tells you when your reward is lying.

`load` reads logs and returns a `Board`, whose methods match the commands. These names are the public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analytics.api.board import Board, load
    from analytics.api.sources import Sources
    from analytics.api.sql import Rows
    from analytics.bandit.counterfactual import Counterfactual
    from analytics.bandit.next_arm import NextArm
    from analytics.bandit.session_list import Sessions
    from analytics.bandit.variants import Variants
    from analytics.errors import Problem, RewardboardError
    from analytics.findings.model import Findings
    from analytics.harm.ci.episodes import CiHistory
    from analytics.harm.quality import Detectors
    from analytics.harm.reviews.desk import Reviewed
    from analytics.harm.summary import Incidents
    from analytics.lessons.results import Lessons
    from analytics.signals.catalogue import Signals
    from analytics.signals.comparison import Comparison
    from analytics.signals.curves import Curves
    from analytics.signals.metrics import Runs
    from dashboard.demo import write_demo
    from dashboard.report import write_report

__all__ = [
    "Board",
    "CiHistory",
    "Comparison",
    "Counterfactual",
    "Curves",
    "Detectors",
    "Findings",
    "Incidents",
    "Lessons",
    "NextArm",
    "Problem",
    "Reviewed",
    "RewardboardError",
    "Rows",
    "Runs",
    "Sessions",
    "Signals",
    "Sources",
    "Variants",
    "load",
    "write_demo",
    "write_report",
]

# Imported at first use, so that a program, or `python -m rewardboard`, loads only the libraries it needs.
_MODULES = {
    "Board": "analytics.api.board",
    "CiHistory": "analytics.harm.ci.episodes",
    "Comparison": "analytics.signals.comparison",
    "Counterfactual": "analytics.bandit.counterfactual",
    "Curves": "analytics.signals.curves",
    "Detectors": "analytics.harm.quality",
    "Findings": "analytics.findings.model",
    "Incidents": "analytics.harm.summary",
    "Lessons": "analytics.lessons.results",
    "NextArm": "analytics.bandit.next_arm",
    "Problem": "analytics.errors",
    "Reviewed": "analytics.harm.reviews.desk",
    "RewardboardError": "analytics.errors",
    "Rows": "analytics.api.sql",
    "Runs": "analytics.signals.metrics",
    "Sessions": "analytics.bandit.session_list",
    "Signals": "analytics.signals.catalogue",
    "Sources": "analytics.api.sources",
    "Variants": "analytics.bandit.variants",
    "load": "analytics.api.board",
    "write_demo": "dashboard.demo",
    "write_report": "dashboard.report",
}

if not TYPE_CHECKING:  # or a type checker would take any name for one of ours

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
