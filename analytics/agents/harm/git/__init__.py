"""Reading git histories, and finding the reverts in them."""

from analytics.agents.harm.git.commits import Commit
from analytics.agents.harm.git.detector import Revert, find_reverts
from analytics.agents.harm.git.history import GitHistory, Lookup
from analytics.agents.harm.git.reading import read_history

__all__ = ["Commit", "GitHistory", "Lookup", "Revert", "find_reverts", "read_history"]
