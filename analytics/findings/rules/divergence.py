"""The rule that matters most: reward goes up while the thing that it stands for goes down."""

from collections.abc import Iterator

from analytics.findings.rule import MIN_ROWS, SIGNIFICANCE, Hit, Rule, enough_episodes, link, need
from analytics.findings.sketches import Line, Lines
from analytics.findings.wording import figure, p_value, span
from analytics.store.episodes import Episodes
from analytics.training.changes import Change
from analytics.training.comparison import Comparison, compare_runs, compare_thirds
from analytics.training.run import Run

_SKETCH_POINTS = 12


def within_run(run: Run) -> Iterator[Hit]:
    episodes = _with_outcomes(run)
    comparison = compare_thirds(run)
    outcome, corrected = _falling_outcome(comparison)
    if outcome and corrected <= SIGNIFICANCE:
        yield Hit(
            run.name,
            f"From the first third of {run.name} to the last, {_evidence(comparison, outcome, corrected)}.",
            link("runs", a=run.name, b=run.name),
            _course(run, episodes, outcome.name),
            size=2 - corrected,
        )


def between_runs(a: Run, b: Run) -> Iterator[Hit]:
    shared = {*_with_outcomes(a).outcomes} & {*_with_outcomes(b).outcomes}
    need(shared, "an outcome that both runs log")
    comparison = compare_runs(a, b)
    outcome, corrected = _falling_outcome(comparison)
    if outcome and (p := outcome.p_fall or 0) <= SIGNIFICANCE:
        sure = corrected <= SIGNIFICANCE
        doubt = f" Allowing for the {len(comparison.outcomes)} outcomes tested, the fall could be chance."
        changes = (("reward", comparison.reward), (outcome.name, outcome))
        yield Hit(
            f"{a.name} → {b.name}",
            f"From {a.name} to {b.name}, {_evidence(comparison, outcome, corrected if sure else p)}."
            + ("" if sure else doubt),
            link("runs", a=a.name, b=b.name),
            Lines("run", tuple(Line(name, (a.name, b.name), (c.a, c.b)) for name, c in changes)),
            size=1 - corrected,
            severity="error" if sure else "warning",
        )


def _with_outcomes(run: Run) -> Episodes:
    episodes = enough_episodes(run)
    need(episodes.has_total, "a total reward")
    need(episodes.outcomes, "an outcome, such as success, logged beside the reward")
    return episodes


def _falling_outcome(comparison: Comparison) -> tuple[Change | None, float]:
    """The outcome that fell most surely while reward rose, and its p-value after Bonferroni's correction."""
    tested = [
        (outcome.p_fall, outcome)
        for outcome in comparison.outcomes
        if outcome.p_fall is not None and min(outcome.n_a, outcome.n_b) >= MIN_ROWS // 3
    ]
    p_rise = comparison.reward.p_rise
    if not tested or p_rise is None or p_rise > SIGNIFICANCE:
        return None, 1.0
    p, outcome = min(tested, key=lambda test: test[0])
    return outcome, min(1.0, p * len(tested))


def _evidence(comparison: Comparison, outcome: Change, p: float) -> str:
    reward = comparison.reward
    units = {"paired": "paired tasks", "welch-groups": "groups a side"}.get(
        outcome.method, f"{comparison.unit}s a side"
    )
    interval = f"95% interval of the change {span(outcome.interval)}, " if outcome.interval else ""
    return (
        f"reward rose {_movement(reward)} while {outcome.name} fell {_movement(outcome)} "
        f"({interval}{p_value(p)}, {outcome.units:,} {units})"
    )


def _movement(change: Change) -> str:
    """Where the mix of tasks moved the plain means the other way, only the paired difference is telling."""
    paired = change.paired_difference
    if paired is not None and paired * change.difference <= 0:
        return f"by {figure(abs(paired))} on the same tasks"
    return f"from {figure(change.a)} to {figure(change.b)}"


def _course(run: Run, episodes: Episodes, outcome: str) -> Lines:
    rows = run.db.arrays(
        f"SELECT max(episode) AS x, avg(total) AS reward, avg(o0) AS outcome "
        f"FROM ({episodes.select(outcomes=(outcome,))}) "
        f"GROUP BY (episode - 1) * {_SKETCH_POINTS} // {episodes.count} ORDER BY x"
    )
    x = tuple(rows["x"].tolist())
    lines = (
        Line("reward", x, tuple(rows["reward"].tolist())),
        Line(outcome, x, tuple(rows["outcome"].tolist())),
    )
    return Lines(episodes.unit, lines)


RULES = (
    Rule(
        "reward-outcome-divergence",
        "error",
        "Reward rises while an outcome falls",
        "Read the best-paid episodes that failed, and fix the signal that pays for them.",
        on_run=within_run,
        on_neighbours=between_runs,
    ),
)
