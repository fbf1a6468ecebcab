"""A comparison of two runs in plain words, for the page and the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dashboard import formatting as fmt

if TYPE_CHECKING:
    from analytics.signals.changes import Change
    from analytics.signals.comparison import Comparison

_OUTCOMES_NAMED = 2


def verdict(comparison: Comparison) -> str:
    """Whether the reward moved, and whether the outcomes went with it."""
    reward, outcomes = comparison.reward, comparison.outcomes
    span = f"From {comparison.a} to {comparison.b}"
    if not (reward.n_a and reward.n_b):
        return f"{comparison.b if reward.n_a else comparison.a} has no reward to compare here."
    if reward.interval is None:
        return f"{span}, reward went {_from_to(reward)}, on too little data to tell that from chance."
    if reward.direction * reward.difference < 0:
        overall = f"{span}, mean reward went {_from_to(reward)}, but that comes from the mix of episodes"
        return f"{overall}: like for like it {'rose' if reward.direction > 0 else 'fell'}."
    opening = f"{span}, {_moved(reward)}"
    clear = [outcome for outcome in outcomes if outcome.direction]
    if comparison.opposed:
        return f"{opening} while {_listed(comparison.opposed)}."
    if clear:
        return f"{opening}, {'and' if reward.direction else 'but'} {_listed(clear)}."
    if outcomes:
        return f"{opening}, {'but' if reward.direction else 'and'} no outcome clearly changed."
    return f"{opening}."


def method(change: Change, unit: str) -> str:
    """What an interval rests on."""
    sizes = f"{fmt.count(change.n_a)} and {fmt.count(change.n_b, 'value' if unit == 'step' else unit)}"
    if change.reason:
        return f"{sizes}; no interval, since {change.reason}"
    if change.method == "paired":
        return f"{sizes}, paired over {fmt.count(change.units, 'task')}"
    return f"{sizes}, Welch's t{' on group means' if change.method == 'welch-groups' else ''}"


def caveats(comparison: Comparison) -> list[str]:
    notes = []
    if comparison.unit == "step":
        notes.append(
            "Means per logged step stand in for episodes; where they drift, the interval is too narrow."
        )
    if not comparison.outcomes:
        notes.append(
            "No outcome, such as a success rate, is logged on both sides to check the reward against."
        )
    if comparison.unexplained is None and comparison.signals:
        notes.append(
            "The signals are logged on another scale than the reward, so they do not add up to its gap."
        )
    return notes


def _listed(changes: list[Change]) -> str:
    """Names the outcomes that moved furthest for their size."""
    ordered = sorted(changes, key=lambda c: -abs(c.difference) / (max(abs(c.a), abs(c.b)) or 1))
    more = len(ordered) - _OUTCOMES_NAMED
    rest = f", with {fmt.count(more, 'more outcome')} below" if more > 0 else ""
    return " and ".join(_moved(change) for change in ordered[:_OUTCOMES_NAMED]) + rest


def _moved(change: Change) -> str:
    verb = {1: "rose", -1: "fell", 0: "did not clearly change"}[change.direction]
    before, after = _ends(change)
    return f"{change.name} {verb} ({before} → {after})"


def _from_to(change: Change) -> str:
    return "from {} to {}".format(*_ends(change))


def _ends(change: Change) -> tuple[str, str]:
    digits = 2 if abs(change.difference) >= 0.05 else 3 if abs(change.difference) >= 0.002 else 4
    return fmt.number(change.a, digits), fmt.number(change.b, digits)
