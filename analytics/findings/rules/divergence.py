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
    _with_outcomes(a), _with_outcomes(b)
    shared = {each.name for each in a.outcomes} & {each.name for each in b.outcomes}
    need(shared, "an outcome that both runs log")
    comparison = compare_runs(a, b)
    outcome, corrected = _falling_outcome(comparison)
    if outcome and (p := outcome.p_worse or 0) <= SIGNIFICANCE:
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
    need(run.outcomes, "an outcome, such as success, logged beside the reward")
    return episodes


def _falling_outcome(comparison: Comparison) -> tuple[Change | None, float]:
    """The outcome that fell most surely while reward rose, and its p-value after Bonferroni's correction."""
    tested = [
        (outcome.p_worse, outcome)
        for outcome in comparison.outcomes
        if outcome.p_worse is not None and min(outcome.n_a, outcome.n_b) >= MIN_ROWS // 3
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
    worsened = "fell" if outcome.better == "higher" else "rose"
    interval = f"95% interval of the change {span(outcome.interval)}, " if outcome.interval else ""
    return (
        f"reward rose {_movement(reward)} while {outcome.name} {worsened} {_movement(outcome)} "
        f"({interval}{p_value(p)}, {outcome.units:,} {units})"
    )


def _movement(change: Change) -> str:
    """Where the mix of tasks moved the plain means the other way, only the paired difference is telling."""
    paired = change.paired_difference
    if paired is not None and paired * change.difference <= 0:
        return f"by {figure(abs(paired))} on the same tasks"
    return f"from {figure(change.a)} to {figure(change.b)}"


def _course(run: Run, episodes: Episodes, name: str) -> Lines:
    outcome = next(each for each in run.outcomes if each.name == name)
    if outcome.per_episode:
        rows = episodes.select(outcomes=(name,))
        sources = [f"SELECT episode AS step, {column} AS value FROM ({rows})" for column in ("total", "o0")]
    else:
        sources = [run.metrics.select(run.metrics.total or ""), run.outcome_values(outcome)]
    lines = (_binned(run, label, source) for label, source in zip(("reward", name), sources, strict=True))
    return Lines(episodes.unit if outcome.per_episode else "step", tuple(lines))


def _binned(run: Run, label: str, source: str) -> Line:
    binned = f"SELECT *, ntile({_SKETCH_POINTS}) OVER (ORDER BY step) AS bin FROM ({source})"
    rows = run.db.arrays(f"SELECT max(step) AS x, avg(value) AS y FROM ({binned}) GROUP BY bin ORDER BY x")
    return Line(label, tuple(rows["x"].tolist()), tuple(rows["y"].tolist()))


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
