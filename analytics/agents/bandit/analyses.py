"""A workspace's variants and counterfactual, remembered for each choice of sessions and penalties."""

from collections.abc import Callable

from analytics.agents.bandit.counterfactual import Counterfactual, judge, run_simulation
from analytics.agents.bandit.rewards import Rewards, reward_table
from analytics.agents.bandit.selection import SessionFilter
from analytics.agents.bandit.variants import Variants, compare_variants
from analytics.agents.workspace import Workspace
from analytics.settings import PenaltyFamily

Families = tuple[PenaltyFamily, ...]


def rewards_of(workspace: Workspace, families: Families | None = None) -> Rewards:
    """The workspace's rewards, under other penalty families if some are given."""
    if families is None or families == workspace.settings.penalties:
        return workspace.rewards
    return workspace.memo(
        ("rewards", families),
        lambda: reward_table(workspace.sessions, workspace.grades, workspace.settings, families),
    )


def variants_of(
    workspace: Workspace,
    where: SessionFilter,
    *,
    families: Families | None = None,
    decay: float | None = None,
    include_unplayed: bool = False,
    seed: int = 0,
) -> Variants:
    rewards, decay = rewards_of(workspace, families), decay_of(workspace, decay)
    return workspace.memo(
        ("variants", where, rewards.families, decay, include_unplayed, seed),
        lambda: compare_variants(rewards, where, decay=decay, include_unplayed=include_unplayed, seed=seed),
    )


def counterfactual_of(
    workspace: Workspace,
    where: SessionFilter,
    *,
    yardstick: str | None,
    replicates: int,
    families: Families | None = None,
    decay: float | None = None,
    seed: int = 0,
    progress: Callable[[str, float], None] | None = None,
) -> Counterfactual:
    """One simulation serves every yardstick."""
    rewards, decay = rewards_of(workspace, families), decay_of(workspace, decay)
    if yardstick is not None:
        rewards.variant(yardstick)  # refused now, not after the long part
    simulation = workspace.memo(
        ("simulation", where, rewards.families, replicates, decay, seed),
        lambda: run_simulation(
            rewards, where, replicates=replicates, decay=decay, seed=seed, progress=progress
        ),
    )
    return judge(simulation, yardstick)


def decay_of(workspace: Workspace, asked: float | None) -> float | None:
    return workspace.settings.decay if asked is None else asked
