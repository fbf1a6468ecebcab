"""One file that may be a training log: read into the cache, interpreted, and checked."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from analytics.database import Database
from analytics.errors import Problem
from analytics.names import words
from analytics.producers.chosen_fields import holds, named_fields
from analytics.producers.kinds import Probe, is_hinted
from analytics.readers import limits
from analytics.readers.dialect import Dialect
from analytics.readers.text import UnreadableFile
from analytics.store.doubts import doubts, unreadable_totals
from analytics.store.ingest import CachedFile, ingest
from analytics.store.log import Log, interpret
from analytics.store.manifest import Part
from analytics.store.rows import NO_ROWS
from analytics.store.stored_table import Member

_ALWAYS_READ_BYTES = 16 * limits.MIB
_TRAINING_WORDS = {"reward", "rewards", "return", "r", "score", "components", "step", "update", "iteration"}
_TRAINING_WORDS |= {"loss", "episode", "timesteps", "epoch"}


@dataclass(frozen=True)
class TrainingFile:
    probe: Probe
    cached: CachedFile | None = None
    logs: tuple[Log, ...] = ()  # one for each value of a `run` column
    used: tuple[Log, ...] = ()
    problems: tuple[Problem, ...] = ()


def read_training_file(
    probe: Probe, dialect: Dialect, db: Database, advance: Callable[[int], None], earlier: CachedFile | None
) -> TrainingFile:
    if not _may_be_a_log(probe, dialect):
        return TrainingFile(probe)
    try:
        cached = ingest(probe.path, dialect, advance, earlier)
    except UnreadableFile as error:
        return TrainingFile(probe, problems=(error.problem,))
    by_run: dict[str | None, list[Part]] = defaultdict(list)
    for part in cached.manifest.parts:
        by_run[part.run].append(part)
    logs = [interpret(Member(cached, tuple(parts)), probe.settings, db) for parts in by_run.values()]
    if used := [log for log in logs if _is_used(log, probe, cached)]:
        doubted = dict.fromkeys(problem for log in used for problem in doubts(log))
        return TrainingFile(probe, cached, tuple(logs), tuple(used), (*cached.problems, *doubted))
    return TrainingFile(probe, cached, tuple(logs), (), tuple(_why_unused(probe, cached, logs)))


def unmatched_settings(files: Sequence[TrainingFile]) -> Iterator[Problem]:
    """A section speaks only of the tables that have its fields, so a misspelt one would speak of none."""
    by_file: dict[Path | None, list[Log]] = defaultdict(list)
    for log in (log for file in files for log in file.logs):
        by_file[log.settings.path].append(log)
    for path, logs in by_file.items():
        settings = logs[0].settings
        for title, section in (("episodes", settings.episode_fields), ("metrics", settings.metric_fields)):
            names = named_fields(section)
            # Settings above the paths given may well be meant for other logs.
            is_within = path and any(path.is_relative_to(file.probe.found.given) for file in files)
            if names and is_within and not any(holds(log.table.outline, n) for log in logs for n in names):
                listed = " or ".join(map(repr, names))
                yield Problem(str(path), None, f"[fields.{title}] has no effect: no table has {listed}")


def _may_be_a_log(probe: Probe, dialect: Dialect) -> bool:
    """Spares reading the whole of a data set, or of a text file, that only happens to lie in a run folder."""
    is_small = probe.found.stamp.size <= _ALWAYS_READ_BYTES
    if probe.found.named or dialect.container == "tfevents" or (is_small and is_hinted(probe.found)):
        return True
    if not is_hinted(probe.found) and dialect.header and any(len(words(name)) > 6 for name in probe.names):
        return False
    chosen = [*named_fields(probe.settings.episode_fields), *named_fields(probe.settings.metric_fields)]
    wanted = _TRAINING_WORDS.union(*map(words, chosen))
    is_promising = any(wanted.intersection(words(name)) for name in probe.names)
    return is_promising or (dialect.container == "jsonl" and is_hinted(probe.found) and len(probe.names) < 3)


def _is_used(log: Log, probe: Probe, cached: CachedFile) -> bool:
    roles = log.roles
    if not log.table.outline.numeric:
        return False
    # A lone JSON object with a mean reward is a summary of the run beside it.
    is_summary = cached.dialect.container == "json" and cached.rows == 1 and not roles.recognised
    return probe.found.named or (not is_summary and bool(roles.recognised or roles.total or roles.components))


def _why_unused(probe: Probe, cached: CachedFile, logs: list[Log]) -> Iterator[Problem]:
    if probe.found.named or (not cached.rows and is_hinted(probe.found)):
        yield from cached.problems
        if not (cached.rows or cached.problems or cached.manifest.awaiting):
            is_events = cached.dialect.container == "tfevents"
            yield Problem(str(probe.path), None, "the event file holds no scalars" if is_events else NO_ROWS)
    for log in logs if is_hinted(probe.found) else ():
        yield from unreadable_totals(log)
