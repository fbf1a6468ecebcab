"""Reward variants, sessions and the counterfactual."""

from __future__ import annotations

from typing import TYPE_CHECKING

from analytics.api.core import BoardCore

if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import date

    from analytics.bandit.counterfactual import Counterfactual
    from analytics.bandit.next_arm import NextArm
    from analytics.bandit.rewards import Rewards
    from analytics.bandit.selection import SessionFilter
    from analytics.bandit.session_list import Sessions
    from analytics.bandit.variants import Variants
    from analytics.settings.model import PenaltyFamily
    from analytics.workspace import Workspace

    Families = tuple[PenaltyFamily, ...]


class BanditMethods(BoardCore):
    """`since` and `until` are UTC days, both included. `last` keeps that many of the sessions that count.

    `decay` is that of the settings unless given; 1 turns it off.
    """

    def variants(
        self,
        *,
        last: int | None = None,
        since: date | None = None,
        until: date | None = None,
        model: str | None = None,
        decay: float | None = None,
        include_unplayed: bool = False,
        seed: int = 0,
    ) -> Variants:
        """Each arm's posterior under each reward variant, and the penalty gaps."""
        from analytics.bandit.selection import SessionFilter

        where = SessionFilter(last, since, until, model)
        return variants_of(
            self._workspace(), where, decay=decay, include_unplayed=include_unplayed, seed=seed
        )

    def sessions(
        self,
        *,
        arm: str | None = None,
        last: int | None = None,
        since: date | None = None,
        until: date | None = None,
        model: str | None = None,
    ) -> Sessions:
        """Sessions in time order, each with its penalties, rewards and grades."""
        from analytics.bandit.selection import SessionFilter
        from analytics.bandit.session_list import find_sessions, score_sessions

        rewards = self._workspace().rewards
        return score_sessions(
            rewards, find_sessions(rewards, SessionFilter(last, since, until, model), arm=arm)
        )

    def next_arm(
        self, *, variant: str | None = None, decay: float | None = None, seed: int | None = None
    ) -> NextArm:
        """One Thompson draw over all arms. Without a seed, every call draws afresh."""
        from analytics.bandit.next_arm import draw_next_arm

        workspace = self._workspace()
        return draw_next_arm(workspace.rewards, variant, _decay(workspace, decay), seed)

    def simulate(
        self,
        *,
        yardstick: str | None = None,
        replicates: int = 200,
        last: int | None = None,
        since: date | None = None,
        until: date | None = None,
        model: str | None = None,
        decay: float | None = None,
        seed: int = 0,
        progress: Callable[[str, float], None] | None = None,
    ) -> Counterfactual:
        """What a bandit would have picked under each variant, and how well, by one yardstick."""
        from analytics.bandit.selection import SessionFilter

        return counterfactual_of(
            self._workspace(),
            SessionFilter(last, since, until, model),
            yardstick=yardstick,
            replicates=replicates,
            decay=decay,
            seed=seed,
            progress=progress,
        )


def rewards_of(workspace: Workspace, families: Families | None = None) -> Rewards:
    """The workspace's rewards, under other penalty families if some are given."""
    from analytics.bandit.rewards import reward_table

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
    from analytics.bandit.variants import compare_variants

    rewards, decay = rewards_of(workspace, families), _decay(workspace, decay)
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
    from analytics.bandit.counterfactual import judge, run_simulation

    rewards, decay = rewards_of(workspace, families), _decay(workspace, decay)
    if yardstick is not None:
        rewards.variant(yardstick)  # refused now, not after the long part
    simulation = workspace.memo(
        ("simulation", where, rewards.families, replicates, decay, seed),
        lambda: run_simulation(
            rewards, where, replicates=replicates, decay=decay, seed=seed, progress=progress
        ),
    )
    return judge(simulation, yardstick)


def _decay(workspace: Workspace, asked: float | None) -> float | None:
    return workspace.settings.decay if asked is None else asked
