"""A table together with the meaning of its fields."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from analytics.database import Database
from analytics.producers import roles_of
from analytics.producers.roles import Roles
from analytics.producers.usual_names import EPISODE_IDS, usual_roles
from analytics.settings import Settings
from analytics.store.spellings import join_spellings
from analytics.store.stored_table import Member, StoredTable

_EARLIEST_EPOCH = 1e8  # a smaller "time" counts from the start of the run


@dataclass(frozen=True, eq=False)
class Log:
    table: StoredTable
    roles: Roles
    settings: Settings
    episode_id: str | None = None  # where the rows are the steps within episodes

    @property
    def step(self) -> str:
        return self.table.number(self.roles.step) if self.roles.step else "position::DOUBLE"

    @property
    def time(self) -> str:
        """Epoch seconds, seconds since the start where the producer logs only those, or NULL."""
        name = self.roles.time
        if name and self.roles.started is not None:
            return f"(started + {self.table.number(name)})"
        earliest = self.table.fields[name].min or 0 if name else 0
        if earliest < _EARLIEST_EPOCH:
            return "NULL::DOUBLE"
        per_second = next(scale for scale in (1, 1e3, 1e6, 1e9, float("inf")) if not earliest / scale >= 1e11)
        return f"({self.table.number(name)} / {min(per_second, 1e9)})"


def interpret(member: Member, settings: Settings, db: Database) -> Log:
    log = _as_logged([member], settings, db)
    episode_id = log.table.outline.find(*EPISODE_IDS)
    if not (episode_id and log.roles.step and (log.roles.total or log.roles.components)):
        return log
    if not _step_restarts(log, episode_id, db):
        return log
    roles, outline = log.roles, log.table.outline
    if roles.unit == "step":
        usual = usual_roles(outline, unit="episode")
        roles = replace(roles, format=usual.format, unit="episode", task=usual.task, group=usual.group)
    # Beside the reward of each step, a running total is no rival.
    if (each_step := outline.find_number("reward")) in roles.rival_totals:
        roles = replace(roles, total=each_step, rival_totals=())
    return Log(log.table, roles, settings, episode_id)


def merge(logs: Sequence[Log], db: Database) -> Log:
    """One producer's files in one folder, as one log."""
    how = logs[0].roles.merge
    if how == "furthest" or (len(logs) == 1 and not logs[0].roles.started):
        return max(logs, key=_reach)
    if how == "overlap":
        logs = sorted(logs, key=lambda log: -len(log.table.fields))
    members = [replace(log.table.members[0], started=log.roles.started or 0.0) for log in logs]
    merged = _as_logged(members, logs[0].settings, db)
    if how == "by-time" and len(logs) > 1:
        merged.table.rearrange(f"started + {merged.table.number(merged.roles.time)}")
    elif how == "overlap":
        same = f"PARTITION BY {merged.step}, {merged.table.number(merged.roles.total)}"
        first_file = f"file = first_value(file) OVER ({same} ORDER BY position)"
        merged.table.rearrange(merged.step, keep=first_file)
        merged.table.rows = db.rows(f"SELECT count(*) FROM {merged.table.relation}")[0][0]
        if merged.table.rows == logs[0].table.rows:
            return logs[0]  # it holds everything, and in the order logged
    return merged


def _as_logged(members: Sequence[Member], settings: Settings, db: Database) -> Log:
    def stored(wrapper: str = "", rewards: Collection[str] = ()) -> StoredTable:
        table = StoredTable(members, wrapper, rewards)
        join_spellings(table, db)
        return table

    table = stored()
    roles = roles_of(table.outline, settings)
    rewards = set(filter(None, (roles.total, *roles.components.values())))
    if roles.wrapper or not rewards.issubset(table.outline.numeric):
        table = stored(roles.wrapper, rewards)
    return Log(table, roles, settings)


def _reach(log: Log) -> tuple[float, int]:
    furthest = log.table.fields[log.roles.step].max if log.roles.step else None
    return furthest or 0, log.table.rows


def _step_restarts(log: Log, episode_id: str, db: Database) -> bool:
    table = log.table
    episodes, from_the_start, steps = db.rows(f"""
        SELECT count(*), count_if(first <= lowest + 1), sum(steps) FROM (
            SELECT min({log.step}) AS first, min(min({log.step})) OVER () AS lowest,
                   count(DISTINCT {log.step}) AS steps
            FROM {table.relation} GROUP BY {table.label(episode_id)})
    """)[0]
    # A few rollouts numbered afresh in each training step look alike, but there the step never goes back.
    return bool(
        episodes > 1 and from_the_start >= 0.9 * episodes and steps > episodes and _goes_back(log, db)
    )


def _goes_back(log: Log, db: Database) -> bool:
    steps = db.arrays(f"SELECT {log.step} AS step FROM {log.table.relation}")["step"]
    return bool((steps[1:] < steps[:-1]).any())
