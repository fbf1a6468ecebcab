"""A dashboard that tells you when your reward is lying.

`load` reads logs and returns a `Board`, whose methods match the commands. These names are the public API.
"""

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
