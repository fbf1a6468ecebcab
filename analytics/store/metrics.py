"""Every numeric field of a run, under its logged name."""

from collections.abc import Sequence
from dataclasses import dataclass

from analytics.database import Database
from analytics.errors import RewardboardError
from analytics.sql import named_values
from analytics.store.log import Log


@dataclass(frozen=True)
class MetricSummary:
    count: int
    non_finite: int
    mean: float | None
    min: float | None
    max: float | None
    last: float | None


class Metrics:
    def __init__(self, logs: Sequence[Log], db: Database) -> None:
        self._db = db
        self._sources: dict[str, tuple[Log, str]] = {}
        for log in sorted(logs, key=lambda log: log.roles.unit != "step"):
            for field in (field for field in log.table.fields if field in log.table.outline.numeric):
                self._add(log, field)
        self.names = tuple(self._sources)
        totals = (name for name, (log, field) in self._sources.items() if field == log.roles.total)
        self.total = next(totals, None)

    def summary(self, name: str) -> MetricSummary:
        log, field = self._source(name)
        known = log.table.fields[field]
        if not log.table.is_rearranged:
            mean = known.sum / known.count if known.count else None
            return MetricSummary(known.count, known.non_finite, mean, known.min, known.max, known.last)
        value = log.table.number(field)
        count, mean, last = self._db.rows(
            f"SELECT count({value}), avg({value}), arg_max({value}, position) FROM {log.table.relation}"
        )[0]
        return MetricSummary(count, known.non_finite, mean, known.min, known.max, last)

    def select(self, name: str) -> str:
        """SQL of step, time, value, file, line: each finite value, in the order logged."""
        log, field = self._source(name)
        return _values(log, f"{log.table.number(field)} AS value")

    def select_all(self) -> list[str]:
        """As `select`, with a `name` column before `value`: one query for each of the run's logs."""
        fields: dict[Log, dict[str, str]] = {}
        for name, (log, field) in self._sources.items():
            fields.setdefault(log, {})[name] = log.table.number(field)
        return [_values(log, named_values(named, named.values())) for log, named in fields.items()]

    def _add(self, log: Log, field: str) -> None:
        if field not in self._sources:
            self._sources[field] = (log, field)
            return
        other, _ = self._sources[field]
        if other.roles.unit != log.roles.unit:
            if field not in (log.roles.step, log.roles.time):
                self._sources[f"episodes/{field}"] = (log, field)
        elif log.table.fields[field].count > other.table.fields[field].count:
            self._sources[field] = (log, field)  # two loggers wrote one metric

    def _source(self, name: str) -> tuple[Log, str]:
        if name not in self._sources:
            raise RewardboardError(f"The run has no metric {name!r}.")
        return self._sources[name]


def _values(log: Log, columns: str) -> str:
    step = log.step
    if log.episode_id:
        step = "position::DOUBLE"  # the logged step restarts with each episode
    elif log.roles.step and log.table.fields[log.roles.step].count < log.table.rows:
        step = f"coalesce(last_value({step} IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING), 0)"
    rows = f"SELECT {step} AS step, {log.time} AS time, {columns}, file, line FROM {log.table.relation}"
    return f"FROM ({rows}) WHERE value IS NOT NULL"
