"""Lesson verdicts."""

from analytics.api.core import BoardCore


class LessonMethods(BoardCore):
    pass
