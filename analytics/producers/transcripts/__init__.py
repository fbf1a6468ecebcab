"""Coding agents' transcripts: one file for each agent."""

from collections.abc import Collection
from pathlib import PurePath

from analytics.producers.transcripts.aider import Aider
from analytics.producers.transcripts.claude_code import ClaudeCode
from analytics.producers.transcripts.codex import Codex
from analytics.producers.transcripts.gptme import Gptme
from analytics.producers.transcripts.recorder import Recorder

FORMATS: tuple[type[Recorder], ...] = (Aider, ClaudeCode, Codex, Gptme)


def transcript_format(path: PurePath, names: Collection[str] = ()) -> type[Recorder] | None:
    """The format of a file whose first records have these top-level fields, if it is a transcript."""
    return next((each for each in FORMATS if each.owns(path, names)), None)
