"""Replaying Thompson sampling on resamples of a logged history, all replicates and policies at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

NEAREST = 20
EXACT_STEPS = 1000
_HOLD_ONE_IN = 100  # past EXACT_STEPS, a pick is held for 1% of the steps so far
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Replay:
    """The rows are the learning policies, then uniform, history, and each yardstick's best arm."""

    values: Floats  # (replicate, row, yardstick): mean score of the picks; NaN where nothing could be scored
    shares: Floats  # (row, decision, arm): the share of replicates that picked the arm
    edges: Ints  # the step at which each decision starts, then the number of steps


def replay(
    arm: Ints,
    rewards: Floats,
    yardsticks: Floats,
    *,
    replicates: int,
    seed: int,
    decay: float | None = None,
    progress: Callable[[float], None] | None = None,
) -> Replay:
    """`arm` numbers each session's arm from 0, in time order. `rewards` has a row for each policy and
    `yardsticks` one for each way to score; NaN teaches nothing and scores nothing."""
    rng = np.random.default_rng(seed)
    arms = int(arm.max()) + 1
    edges = decision_edges(len(arm), decay)
    batch = max(1, _CELLS_AT_ONCE // max(len(arm), len(edges) * (len(rewards) + len(yardsticks) + 2)))
    values = []
    counts = np.zeros((len(rewards) + 2 + len(yardsticks), len(edges) - 1, arms))
    for done in range(0, replicates, batch):
        sample = _Resample(arm, arms, min(batch, replicates - done), rng)
        learned = _learn(sample, rewards, edges, decay, rng)
        picks = np.concatenate([learned, _baselines(sample, yardsticks, edges, rng)], axis=1)
        values.append(_score(sample, picks, yardsticks, edges))
        cell = np.arange(counts.size, step=arms).reshape(counts.shape[:2]) + picks
        counts += np.bincount(cell.ravel(), minlength=counts.size).reshape(counts.shape)
        if progress:
            progress(min(1.0, (done + batch) / replicates))
    return Replay(np.concatenate(values), counts / replicates, edges)


def decision_edges(steps: int, decay: float | None = None) -> Ints:
    """Late in a long history one more session barely moves a posterior, so a pick is held for a while.

    >>> len(decision_edges(600)) - 1, len(decision_edges(100_000)) - 1
    (600, 1468)
    """
    # A decaying bandit remembers only about 1 / (1 − decay) sessions, and must not hold for longer.
    longest = steps if decay in (None, 1) else max(1, round(0.2 / (1 - (decay or 0))))
    edges = list(range(min(steps, EXACT_STEPS) + 1))
    while edges[-1] < steps:
        edges.append(min(steps, edges[-1] + min(longest, edges[-1] // _HOLD_ONE_IN)))
    return np.array(edges, dtype=np.intp)


class _Pools:
    """Lists of sessions laid end to end, each in time order, that can be asked for those nearest a step."""

    def __init__(self, sessions: Ints, sizes: Ints, steps: int) -> None:
        self.sessions = sessions
        self.sizes = sizes
        self._span = 2 * steps
        pool = np.repeat(np.arange(len(sizes)), sizes)
        # A window moves past a session once the step is beyond the midpoint to the session NEAREST later.
        later = np.full(len(sessions), self._span - 1)
        same_pool = pool[NEAREST:] == pool[:-NEAREST]
        np.add(sessions[NEAREST:], sessions[:-NEAREST], out=later[:-NEAREST], where=same_pool)
        self._midpoints = pool * self._span + later
        self._widths = np.minimum(sizes, NEAREST)

    def nearest(self, pool: Ints, first: Ints, last: Ints | None = None) -> tuple[Ints, Ints]:
        """Where in `sessions` the nearest to the steps from `first` to `last` start and stop."""
        offset = pool * self._span
        start = self._midpoints.searchsorted(offset + 2 * first)
        final = start if last is None else self._midpoints.searchsorted(offset + 2 * last)
        return start, final + self._widths[pool]


class _Resample:
    """Some bootstrap resamples of the history, and what each one left out."""

    def __init__(self, arm: Ints, arms: int, replicates: int, rng: np.random.Generator) -> None:
        steps = len(arm)
        self.arm, self.arms, self.replicates = arm, arms, replicates
        copies = np.stack(
            [np.bincount(rng.integers(steps, size=steps), minlength=steps) for _ in range(replicates)]
        )
        self.history = np.repeat(np.tile(np.arange(steps), replicates), copies.ravel()).reshape(
            replicates, steps
        )
        by_arm = np.argsort(arm, kind="stable")
        firsts = np.searchsorted(arm[by_arm], np.arange(arms))
        grouped, tiled = copies[:, by_arm], np.tile(by_arm, replicates)
        sizes = np.add.reduceat(grouped, firsts, axis=1)
        self.drawn = _Pools(np.repeat(tiled, grouped.ravel()), sizes.ravel(), steps)
        self.playable = sizes > 0
        self.left_out, self.scoring_pool = self._left_out(copies == 0, grouped == 0, tiled, firsts)

    def _left_out(
        self, unused: NDArray[np.bool_], grouped: NDArray[np.bool_], tiled: Ints, firsts: Ints
    ) -> tuple[_Pools, Ints]:
        """A pool for each replicate and arm, then one of any arm for each replicate that needs it."""
        sizes = np.add.reduceat(grouped, firsts, axis=1, dtype=np.intp)
        needy = (sizes == 0).any(axis=1)
        sessions = np.concatenate([tiled[grouped.ravel()], np.nonzero(unused[needy])[1]])
        pools = _Pools(sessions, np.concatenate([sizes.ravel(), unused[needy].sum(axis=1)]), len(self.arm))
        fallback = sizes.size + np.cumsum(needy) - 1
        return pools, np.where(sizes > 0, np.arange(sizes.size).reshape(sizes.shape), fallback[:, None])


def _learn(
    sample: _Resample, rewards: Floats, edges: Ints, decay: float | None, rng: np.random.Generator
) -> Ints:
    """Each policy's picks, as (replicate, policy, decision)."""
    shape = (sample.replicates, len(rewards))
    beliefs = np.ones((2, *shape, sample.arms))
    alpha, beta = beliefs.reshape(2, -1)
    wins, losses = np.nan_to_num(rewards).ravel(), np.nan_to_num(1 - rewards).ravel()
    reward_row = (np.arange(len(rewards)) * rewards.shape[1])[:, None]
    first_cell = np.arange(alpha.size, step=sample.arms).reshape(shape)
    first_pool = np.arange(sample.replicates)[:, None] * sample.arms
    barred = np.where(sample.playable, 0.0, 2.0)[:, None, :]
    picks = np.empty((*shape, len(edges) - 1), dtype=np.intp)
    for decision, (start, stop) in enumerate(zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True)):
        pick = picks[:, :, decision] = (rng.beta(*beliefs) - barred).argmax(axis=2)
        last = sample.history[:, stop - 1, None] if stop - start > 1 else None
        low, high = sample.drawn.nearest(first_pool + pick, sample.history[:, start, None], last)
        # Policies share their luck, so that a paired difference shows the reward and not the dice.
        luck = rng.random((sample.replicates, 1, stop - start))
        places = low[..., None] + (luck * (high - low)[..., None]).astype(np.intp)
        received = sample.drawn.sessions[places] + reward_row
        weights = (decay or 1.0) ** np.arange(stop - start - 1, -1, -1.0)
        if decay:
            beliefs += (decay ** (stop - start) - 1) * (beliefs - 1)
        alpha[first_cell + pick] += wins[received] @ weights
        beta[first_cell + pick] += losses[received] @ weights
    return picks


def _baselines(sample: _Resample, yardsticks: Floats, edges: Ints, rng: np.random.Generator) -> Ints:
    """The picks of uniform, history and each yardstick's best arm, as (replicate, baseline, decision)."""
    shape = (sample.replicates, len(edges) - 1)
    uniform = rng.integers(sample.arms, size=shape)
    history = sample.arm[sample.history[:, edges[:-1]]]
    best = [np.broadcast_to(_best_arm(sample, scores)[:, None], shape) for scores in yardsticks]
    return np.stack([uniform, history, *best], axis=1)


def _best_arm(sample: _Resample, scores: Floats) -> Ints:
    """The highest mean in the resample, with two average sessions added so that one lucky one cannot win."""
    bounds = np.concatenate([[0], np.cumsum(sample.drawn.sizes)])
    totals, counts = (
        each.reshape(sample.playable.shape) for each in _sums(scores, sample.drawn, bounds[:-1], bounds[1:])
    )
    average = totals.sum(axis=1, keepdims=True) / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    best: Ints = np.where(counts > 0, (totals + 2 * average) / (counts + 2), -1).argmax(axis=1)
    return best


def _score(sample: _Resample, picks: Ints, yardsticks: Floats, edges: Ints) -> Floats:
    """A pick scores the mean of the nearest sessions of its arm that the policy could not learn from."""
    pool = sample.scoring_pool[np.arange(sample.replicates)[:, None, None], picks]
    last = sample.history[:, None, edges[1:] - 1] if edges[-1] >= len(edges) else None
    low, high = sample.left_out.nearest(pool, sample.history[:, None, edges[:-1]], last)
    held = np.diff(edges).astype(np.float64)
    values = []
    for scores in yardsticks:
        totals, counts = _sums(scores, sample.left_out, low, high)
        scored = (counts > 0) @ held
        values.append((totals / np.maximum(counts, 1)) @ held / np.where(scored > 0, scored, np.nan))
    return np.stack(values, axis=2)


def _sums(scores: Floats, pools: _Pools, low: Ints, high: Ints) -> tuple[Floats, Ints]:
    """The sum and count of the finite scores in each stretch of the pools."""
    running = np.zeros(len(pools.sessions) + 1)
    np.cumsum(np.nan_to_num(scores)[pools.sessions], out=running[1:])
    totals = running[high] - running[low]
    if not np.isnan(scores).any():
        return totals, high - low
    present = np.concatenate([[0], np.cumsum(np.isfinite(scores)[pools.sessions])])
    return totals, present[high] - present[low]
