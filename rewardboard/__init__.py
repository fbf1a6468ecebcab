"""A dashboard that tells you when your reward is lying.

`load` reads logs and returns a `Board`, whose methods match the commands. These names are the public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analytics.agents.bandit.counterfactual import Counterfactual
    from analytics.agents.bandit.dismissing import Dismissed
    from analytics.agents.bandit.next_arm import NextArm
    from analytics.agents.bandit.session_list import Sessions
    from analytics.agents.bandit.variants import Variants
    from analytics.agents.commits.rework import Rework
    from analytics.agents.harm.ci.episodes import CiHistory
    from analytics.agents.harm.quality import Detectors
    from analytics.agents.harm.reviewing import MovedReviews, Reviewed, ReviewedGroup
    from analytics.agents.harm.summary import Incidents
    from analytics.agents.lessons.results import Lessons
    from analytics.board import Board, load
    from analytics.errors import Problem, RewardboardError
    from analytics.findings.model import Findings
    from analytics.loading.sources import Sources
    from analytics.results import Rows
    from analytics.training.catalogue import Signals
    from analytics.training.comparison import Comparison
    from analytics.training.curves import Curves
    from analytics.training.labels import Labels
    from analytics.training.metrics import Runs
    from analytics.training.tasks import Tasks
    from analytics.training.text.phrases import Phrases
    from analytics.training.text.search import Search
    from analytics.training.whatif import WhatIf
    from dashboard.demo import write_demo
    from dashboard.figures import figure
    from dashboard.report import write_report

__all__ = [
    "Board",
    "CiHistory",
    "Comparison",
    "Counterfactual",
    "Curves",
    "Detectors",
    "Dismissed",
    "Findings",
    "Incidents",
    "Labels",
    "Lessons",
    "MovedReviews",
    "NextArm",
    "Phrases",
    "Problem",
    "Reviewed",
    "ReviewedGroup",
    "RewardboardError",
    "Rework",
    "Rows",
    "Runs",
    "Search",
    "Sessions",
    "Signals",
    "Sources",
    "Tasks",
    "Variants",
    "WhatIf",
    "figure",
    "load",
    "write_demo",
    "write_report",
]

# Imported at first use, so that a program, or `python -m rewardboard`, loads only the libraries it needs.
_MODULES = {
    "Board": "analytics.board",
    "CiHistory": "analytics.agents.harm.ci.episodes",
    "Comparison": "analytics.training.comparison",
    "Counterfactual": "analytics.agents.bandit.counterfactual",
    "Curves": "analytics.training.curves",
    "Detectors": "analytics.agents.harm.quality",
    "Dismissed": "analytics.agents.bandit.dismissing",
    "Findings": "analytics.findings.model",
    "Incidents": "analytics.agents.harm.summary",
    "Labels": "analytics.training.labels",
    "Lessons": "analytics.agents.lessons.results",
    "MovedReviews": "analytics.agents.harm.reviewing",
    "NextArm": "analytics.agents.bandit.next_arm",
    "Phrases": "analytics.training.text.phrases",
    "Problem": "analytics.errors",
    "Reviewed": "analytics.agents.harm.reviewing",
    "ReviewedGroup": "analytics.agents.harm.reviewing",
    "RewardboardError": "analytics.errors",
    "Rework": "analytics.agents.commits.rework",
    "Rows": "analytics.results",
    "Runs": "analytics.training.metrics",
    "Search": "analytics.training.text.search",
    "Sessions": "analytics.agents.bandit.session_list",
    "Signals": "analytics.training.catalogue",
    "Sources": "analytics.loading.sources",
    "Tasks": "analytics.training.tasks",
    "Variants": "analytics.agents.bandit.variants",
    "WhatIf": "analytics.training.whatif",
    "figure": "dashboard.figures",
    "load": "analytics.board",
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
