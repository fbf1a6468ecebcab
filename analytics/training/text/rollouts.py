"""Episodes together with their text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from analytics.patterns import Side
from analytics.sql import literal, literals
from analytics.store.episodes import Episodes
from analytics.training.run import Run

MAX_ROLLOUTS = 64
_MAX_OUTCOMES = 3


@dataclass(frozen=True)
class Rollout:
    episode: int
    id: str
    total: float | None
    outcomes: Mapping[str, float | None]
    prompt: str | None
    completion: str | None

    def text(self, side: Side) -> str | None:
        return self.prompt if side == "prompt" else self.completion


def group_rollouts(run: Run, episodes: Episodes, group: str) -> tuple[Rollout, ...]:
    """Best paid first, up to MAX_ROLLOUTS."""
    condition = f"group_id = {literal(group)}"
    return run.memo(("rollouts", episodes, group), lambda: _rollouts(run, episodes, condition))


def rollouts_numbered(run: Run, episodes: Episodes, numbers: Sequence[int]) -> tuple[Rollout, ...]:
    """Best paid first, up to MAX_ROLLOUTS."""
    condition = f"episode IN ({literals(numbers)})" if numbers else "false"
    return run.memo(("rollouts", episodes, tuple(numbers)), lambda: _rollouts(run, episodes, condition))


def _rollouts(run: Run, episodes: Episodes, condition: str) -> tuple[Rollout, ...]:
    ranked = [outcome.name for outcome in run.outcomes if outcome.name in episodes.outcomes]
    outcomes = list(dict.fromkeys([*ranked, *episodes.outcomes]))[:_MAX_OUTCOMES]
    columns = ", ".join(["episode, id, total", *(f"o{at}" for at in range(len(outcomes)))])
    rows = run.db.rows(
        f"SELECT {columns} FROM ({episodes.select(outcomes=outcomes)}) WHERE {condition}"
        f" ORDER BY total DESC NULLS LAST, episode LIMIT {MAX_ROLLOUTS}"
    )
    numbers = [row[0] for row in rows]
    texts = zip(episodes.read(numbers, "prompt"), episodes.read(numbers, "completion"), strict=True)
    return tuple(
        Rollout(episode, id, total, dict(zip(outcomes, values, strict=True)), *text)
        for (episode, id, total, *values), text in zip(rows, texts, strict=True)
    )
