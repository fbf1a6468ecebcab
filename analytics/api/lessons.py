"""Lesson verdicts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from analytics.api.core import BoardCore
from analytics.errors import RewardboardError

if TYPE_CHECKING:
    from analytics.lessons.results import Lessons


class LessonMethods(BoardCore):
    def lessons(self) -> Lessons:
        """Each lesson's effects, its targeted and blended verdicts, and whether the gate holds it."""
        workspace = self._workspace()
        if not workspace.lessons.lessons:
            raise RewardboardError(
                f"No lessons were found in {workspace.name}: they are Markdown files under lessons/, "
                "and state/lesson-trajectories/ or a session's lessons field says which were shown."
            )
        return workspace.lesson_verdicts

    def apply_lessons(self) -> Lessons:
        """Writes `status` in each lesson whose promote or archive is not held, and changes nothing else.

        The result names those lessons in `applied`, and in `refused` has a problem for each file that
        could not be changed safely. This board still holds the files as they were: load it again.
        """
        from analytics.lessons.applying import apply_verdicts

        workspace = self._workspace()
        return apply_verdicts(self.lessons(), workspace.lessons, workspace.files.allowed)
