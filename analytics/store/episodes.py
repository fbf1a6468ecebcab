"""A run's episodes, or its logged steps, as one table and their components as a long one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from analytics.database import Database
from analytics.errors import RewardboardError
from analytics.memo import Memo
from analytics.names import fold
from analytics.producers.usual_names import WORKERS
from analytics.sql import literal, literals, named_values
from analytics.store.log import Log
from analytics.store.source_records import source_record


@dataclass(frozen=True)
class EpisodeFilter:
    """Episodes are numbered from 1, and both ends are included."""

    tasks: tuple[str, ...] = ()
    first: int | None = None
    last: int | None = None

    @property
    def sql(self) -> str:
        conditions = [f"task IN ({literals(self.tasks)})"] if self.tasks else []
        conditions += [f"episode >= {int(self.first)}"] if self.first is not None else []
        conditions += [f"episode <= {int(self.last)}"] if self.last is not None else []
        return " AND ".join(conditions) or "true"


EVERY_EPISODE = EpisodeFilter()


class Episodes:
    def __init__(self, log: Log, db: Database) -> None:
        self.log, self.db = log, db
        self._table, self._roles = log.table, log.roles
        self.unit = log.roles.unit
        self.signals = tuple(log.roles.components)
        self.outcomes = log.roles.outcomes
        self.has_total = log.roles.total is not None
        self.has_tasks = log.roles.task is not None
        self.same_scale = log.roles.same_scale
        self._memo = Memo()

    @cached_property
    def count(self) -> int:
        if self._is_row_for_row:
            return self._table.rows
        return int(self.db.rows(f"SELECT count(*) FROM ({self._numbered({}, group='NULL')})")[0][0])

    @property
    def has_groups(self) -> bool:
        return self._group != "NULL::VARCHAR"

    @cached_property
    def rare_signals(self) -> frozenset[str]:
        """Those of a very wide table that have no column, and are better read through `components`."""
        fields = self._roles.components
        return frozenset(name for name in self.signals if self._table.fields[fields[name]].in_rest)

    @cached_property
    def column_signals(self) -> tuple[str, ...]:
        return tuple(name for name in self.signals if name not in self.rare_signals)

    def non_finite(self, signal: str | None = None) -> int:
        """How many values of a signal, or of the total, were logged as NaN, infinite or null."""
        field = self._roles.components[signal] if signal else self._roles.total
        return self._table.fields[field].non_finite if field else 0

    def tasks(self) -> tuple[str, ...]:
        """In the order first seen."""
        sql = f"SELECT task FROM ({self.select()}) WHERE task IS NOT NULL GROUP BY task ORDER BY min(episode)"
        return (
            self._memo("tasks", lambda: tuple(task for (task,) in self.db.rows(sql)))
            if self.has_tasks
            else ()
        )

    def select(
        self, where: EpisodeFilter = EVERY_EPISODE, signals: Sequence[str] = (), outcomes: Sequence[str] = ()
    ) -> str:
        """SQL of episode, step, task, group_id, total, file, line, record, s0, s1…, o0, o1…, in order."""
        values = {f"s{index}": self._signal(name) for index, name in enumerate(signals)}
        values |= {f"o{index}": (self._table.number(name), "last") for index, name in enumerate(outcomes)}
        return f"FROM ({self._numbered(values, self._group)}) WHERE {where.sql}"

    def components(self, where: EpisodeFilter = EVERY_EPISODE, signals: Sequence[str] | None = None) -> str:
        """SQL of episode, name, value: one row for each finite value."""
        signals = self.signals if signals is None else signals
        rare = [] if self._merges_rows else [name for name in signals if name in self.rare_signals]
        in_columns = [name for name in signals if name not in self.rare_signals or self._merges_rows]
        values = {f"s{index}": self._signal(name) for index, name in enumerate(in_columns)}
        fields = {name: self._roles.components[name] for name in rare}
        for name in (name for name in rare if self._table.fields[fields[name]].in_numbers):
            values[f"s{len(in_columns)}"] = (self._table.column(fields[name]), "sum")
            in_columns.append(name)
        rows = f"FROM ({self._numbered(values, 'NULL')}) WHERE {where.sql}"
        long = f"SELECT episode, {named_values(in_columns, values)} {rows}"
        if rare:
            stored = (literal(self._table.stored_name(field)) for field in fields.values())
            rows = f"FROM ({self._numbered({'rest': ('rest', 'first')}, 'NULL')}) WHERE {where.sql}"
            entries = f"SELECT episode, unnest(map_entries(rest), recursive := true) {rows}"
            long += f""" UNION ALL SELECT episode, name, value
                FROM ({entries}) JOIN (SELECT {named_values(rare, stored, value="key")}) USING (key)"""
        return f"SELECT episode, name, value::DOUBLE AS value FROM ({long}) WHERE isfinite(value::DOUBLE)"

    def record(self, episode: int) -> dict[str, Any]:
        """The record as it stands in the log: the first, where an episode has several."""
        found = self.db.rows(f"SELECT file, record FROM ({self.select(EpisodeFilter((), episode, episode))})")
        if not found:
            raise RewardboardError(f"There is no episode {episode}; they run from 1 to {self.count:,}.")
        ((path, index),) = found
        return source_record(self._table.members, path, index)

    def _signal(self, name: str) -> tuple[str, str]:
        return self._table.number(self._roles.components[name]), "sum" if self.log.episode_id else "last"

    @property
    def _merges_rows(self) -> bool:
        return bool(self.log.episode_id or (self._roles.splits_steps and (self.signals or self.outcomes)))

    @cached_property
    def _is_row_for_row(self) -> bool:
        return not self._merges_rows and any(map(self._table.fills_every_row, self._reward_fields))

    @property
    def _reward_fields(self) -> list[str]:
        return [*filter(None, [self._roles.total]), *self._roles.components.values()]

    def _numbered(self, values: dict[str, tuple[str, str]], group: str) -> str:
        """`values` gives each further column's expression, and how the rows of one episode combine."""
        table, roles = self._table, self._roles
        is_running = fold(roles.total or "") == "cumulativereward"
        columns = {
            "step": (
                table.number(roles.step) if roles.step or self.unit == "episode" else self.log.step,
                "last",
            ),
            "task": (table.label(roles.task), "first"),
            "group_id": (group, "first"),
            "total": (table.number(roles.total), "sum" if self.log.episode_id and not is_running else "last"),
            **{name: (name, "first") for name in ("file", "line", "record")},
            **values,
        }
        selected = ", ".join(f"{expression} AS {name}" for name, (expression, _) in columns.items())
        if self._is_row_for_row:
            return f"SELECT position AS episode, {selected} FROM {table.relation}"
        if not self._merges_rows:
            rows = f"FROM {table.relation} WHERE {self._holds_a_reward}"
            return f"SELECT row_number() OVER () AS episode, {selected} {rows}"
        # An evaluation's outcomes may stand in a row of their own, beside the reward of the same step.
        wanted = " OR ".join([self._holds_a_reward, *map(table.has_value, self.outcomes)])
        rows = self._with_starts(f"FROM {table.relation} WHERE {wanted}")
        keyed = (
            f"SELECT position, {self._episode_key} AS key, {self._holds_a_reward} AS paid, {selected} {rows}"
        )
        combined = ", ".join(f"{_COMBINE[how].format(name)} AS {name}" for name, (_, how) in columns.items())
        return f"""SELECT row_number() OVER (ORDER BY min(position)) AS episode, {combined}
                   FROM ({keyed}) GROUP BY key HAVING bool_or(paid) ORDER BY episode"""

    @cached_property
    def _holds_a_reward(self) -> str:
        table = self._table
        rare = [field for field in self._reward_fields if table.fields[field].in_rest]
        conditions = [
            table.has_value(field) for field in self._reward_fields if not table.fields[field].in_rest
        ]
        conditions += [
            f"{table.column(field)} IS NOT NULL" for field in rare if table.fields[field].in_numbers
        ]
        if rare:
            conditions.append(f"list_has_any(map_keys(rest), [{literals(map(table.stored_name, rare))}])")
        return " OR ".join(conditions)

    @property
    def _episode_key(self) -> str:
        if not self.log.episode_id:
            return "count_if(is_start) OVER (ORDER BY position)"
        starts = f"count_if(is_start) OVER (PARTITION BY {self._identity} ORDER BY position)"
        return f"[{self._identity}, greatest({starts}, 1)::VARCHAR]"

    @property
    def _identity(self) -> str:
        """Parallel environments each count their own episodes."""
        workers = filter(None, map(self._table.outline.find, WORKERS))
        everywhere = filter(self._table.fills_every_row, workers)
        return ", ".join(map(self._table.label, (self.log.episode_id, self._roles.task, *everywhere)))

    def _with_starts(self, rows: str) -> str:
        """Marks each new step or, since a restarted run uses its ids again, each return to a first step."""
        step = self.log.step
        within = f"PARTITION BY {self._identity}" if self.log.episode_id else ""
        is_start = f"{step} IS DISTINCT FROM lag({step}) OVER ({within} ORDER BY position)"
        is_start += f" AND {step} = min({step}) OVER ({within})" if within else ""
        return f"FROM (SELECT *, {is_start} AS is_start {rows})"

    @cached_property
    def _group(self) -> str:
        """Rollouts of one prompt at different steps were never compared with each other."""
        if self._roles.group is None:
            return "NULL::VARCHAR"
        label = self._table.label(self._roles.group)
        candidates = [label]
        if self._roles.step and not self.log.episode_id:
            candidates.insert(
                0, f"{label} || coalesce(' @ step ' || {self._table.label(self._roles.step)}, '')"
            )
        for group in candidates:
            sample = f"SELECT group_id FROM ({self._numbered({}, group)}) WHERE group_id IS NOT NULL"
            rows, groups = self.db.rows(f"SELECT count(*), count(DISTINCT hash(group_id)) FROM ({sample})")[0]
            if groups < rows * (1 if group == label else 0.75):
                return group
        return "NULL::VARCHAR"


_COMBINE = {
    "first": "arg_min({}, (NOT paid)::BIGINT * 1e12 + position)",
    "last": "arg_max({}, position)",
    "sum": "sum({})",
}
