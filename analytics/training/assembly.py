"""Sorting logs into runs, and naming them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from analytics.database import Database
from analytics.path_endings import shortest_endings
from analytics.store.log import Log, merge
from analytics.training.run import Run

_PART_OF_ITS_PARENT = re.compile(r"checkpoint-\d+|iteration_\d{6}")


@dataclass(frozen=True)
class _Plan:
    path: tuple[str, ...]
    folder: Path
    sets: tuple[tuple[Log, ...], ...]  # each becomes one log


def assemble_runs(logs: Sequence[Log], db: Database, earlier: Sequence[Run] = ()) -> list[Run]:
    """A run whose logs are the same objects as in `earlier` is reused, with all that it remembers."""
    places: dict[tuple[Path, str | None], list[Log]] = defaultdict(list)
    for log in logs:
        folder = _path(log).parent
        folder = folder.parent if _PART_OF_ITS_PARENT.fullmatch(folder.name) else folder
        places[folder, log.table.members[0].parts[0].run].append(log)
    plans = [plan for (folder, label), held in places.items() for plan in _plans(folder, label, held)]
    plans.sort(key=lambda plan: [natural_key(part) for part in plan.path])
    reusable = {(run.name, run.sources): run for run in earlier}
    runs = []
    for name, plan in zip(shortest_endings([plan.path for plan in plans]), plans, strict=True):
        sources = tuple(log for files in plan.sets for log in files)
        run = reusable.get((name, sources))
        runs.append(run or Run(name, plan.folder, [merge(files, db) for files in plan.sets], sources, db))
    return runs


def natural_key(name: str) -> list[str | int]:
    """
    >>> sorted(["seed10", "seed2"], key=natural_key)
    ['seed2', 'seed10']
    """
    return [
        int(part) if index % 2 else part.casefold()
        for index, part in enumerate(re.split(r"([0-9]{1,30})", name))
    ]


def _plans(folder: Path, label: str | None, logs: Sequence[Log]) -> list[_Plan]:
    by_producer: dict[object, list[Log]] = defaultdict(list)
    for log in sorted(logs, key=lambda log: natural_key(str(_path(log)))):
        producer = (log.roles.format, _path(log).name if log.roles.own_run else None)
        by_producer[producer if log.roles.merge else _path(log)].append(log)
    sets = [tuple(files) for files in by_producer.values()]
    # Files of one shape are separate runs, unless one of them is the producer's own.
    shapes = Counter(_shape(files[0]) for files in sets)
    known_units = {files[0].roles.unit for files in sets if files[0].roles.recognised}
    together: list[tuple[Log, ...]] = []
    apart: list[tuple[Log, ...]] = []
    for files in sets:
        roles = files[0].roles
        is_alone = shapes[_shape(files[0])] == 1 and (roles.recognised or roles.unit not in known_units)
        (together if is_alone and not roles.own_run else apart).append(files)
    suffix = () if label is None else (label,)
    plans = [_Plan((*folder.parts, *suffix), folder, tuple(together))] if together else []
    stems = Counter(_stem(files[0]) for files in apart)
    for files in apart:
        name = _stem(files[0]) if stems[_stem(files[0])] == 1 else _path(files[0]).name
        plans.append(_Plan((*folder.parts, name, *suffix), folder, (files,)))
    return plans


def _shape(log: Log) -> tuple[str, bool, bool]:
    return log.roles.format, log.roles.recognised, log.roles.own_run


def _path(log: Log) -> Path:
    return log.table.members[0].file.path


def _stem(log: Log) -> str:
    name = Path(_path(log).name.removesuffix(".gz"))
    return name.name if name.suffix[1:].isdigit() else name.stem  # a rotated log keeps its number
