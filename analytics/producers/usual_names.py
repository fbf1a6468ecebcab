"""The field names that most training loops use."""

import re
from collections.abc import Iterable

from analytics.names import TIMES, fold, words
from analytics.producers.roles import Outline, Roles, Unit

EPISODE_TOTALS = (
    *("cumulative_reward", "total_reward", "final_reward", "episode_reward"),
    *("reward", "return", "r", "score", "reward_total"),
)
STEP_TOTALS = (
    *("reward", "mean_reward", "reward_mean", "env/all/reward/total", "episode/score"),
    *("rollout/ep_rew_mean", "critic/score/mean", "Train/mean_reward", "Training/mean_reward"),
)
_LAST_RESORTS = ("episodic_return", "episode_return")
COMPONENT_OBJECTS = ("reward_breakdown", "reward_components", "components", "rewards", "reward")
TASKS = ("task_id", "example_id", "problem_id", "task", "task/id", "task/name")
GROUPS = ("group_id", "example_id", "prompt_id")
STEPS = ("step", "global_step", "update", "iteration", "time/total_timesteps", "_step")
EPISODE_IDS = ("episode", "episode_id")
WORKERS = ("env", "env_id", "env_idx", "env_index", "worker", "worker_id", "seed")
RUNS = ("run", "run_name")

_OUTCOME_WORDS = {"success", "solved", "passed", "correct", "accuracy", "grade", "applied", "identified"}
_SPREADS = {"std", "stdev", "stddev", "sd", "var", "variance", "stderr", "sem", "ci", "min", "max"}
_SUMMARIES = {*_SPREADS, "mean", "avg", "median", "latest", "count"}
_NOT_OUTCOMES = {*_SPREADS, "count", "n", "num", "weight", "coef", "threshold", "time", "ms", "s", "seconds"}
# `best_reward` and `reward_total` are other views of the total, not parts of it.
_VIEWS_OF_THE_TOTAL = {
    *_SUMMARIES,
    *("average", "best", "worst", "last", "running", "moving", "rolling", "smoothed", "ema", "sum"),
    *("total", "cumulative", "final", "episode", "ep", "eval", "train", "test", "val", "raw", "normalized"),
    *("weight", "scale", "coef", "zero", "baseline"),
}
_PLAIN_VIEWS = {"train", "episode", "mean"}
_TOTAL_KEYS = {"total", "totalreward", "rewardtotal"}
_SURE_SUMMARIES = {"mean", "avg", "median", "std", "stdev", "stddev"}
_VALUE_KEYS = ("value", "score", "reward", "raw")
_TOTALS = {fold(name) for name in (*EPISODE_TOTALS, *STEP_TOTALS)}
_REMARKS = {"answer", "reason", "reasoning", "explanation", "feedback", "note", "id", "name", "error"}
_OBJECTS = {fold(name) for name in COMPONENT_OBJECTS}


def usual_roles(outline: Outline, label: str | None = None, unit: Unit | None = None) -> Roles:
    step = outline.find_number(*STEPS)
    task, group = outline.find_filled(*TASKS), outline.find_filled(*GROUPS)
    inside, object_totals = _object_components(outline)
    episode_totals = [*outline.find_numbers(*EPISODE_TOTALS), *object_totals]
    step_totals = outline.find_numbers(*STEP_TOTALS)
    if not (episode_totals or step_totals):
        episode_totals = outline.find_numbers(*_LAST_RESORTS)[:1]
    if unit is None:
        holds_steps = (step and not task and not group) or (step_totals and not episode_totals and not inside)
        unit = "step" if holds_steps else "episode"
    totals = [*step_totals, *episode_totals] if unit == "step" else episode_totals
    totals = [name for name in dict.fromkeys(totals) if name not in outline.empty] or totals[:1]
    total = totals[0] if totals else None
    components = inside or (column_components(outline, total, unit) if total else {})
    return Roles(
        format=label or f"{unit}s",
        unit=unit,
        total=total,
        components=components,
        outcomes=outcomes(outline, besides={total, *components.values()}),
        task=task if unit == "episode" else None,
        group=group if unit == "episode" else None,
        step=step,
        time=outline.find(*TIMES),
        rival_totals=() if unit == "step" and step_totals else tuple(totals[1:]),
    )


def fields_under(outline: Outline, container: str) -> dict[str, str]:
    """The numeric fields of an object, by key. A flattened table joins the two with a dot."""
    depth, members = len(re.split("[/.]", container)), {}
    for field in outline.fields:
        *outer, key = re.split("[/.]", field, maxsplit=depth)
        if field in outline.numeric and len(outer) == depth and fold("".join(outer)) == fold(container):
            members[key] = field
    return members


def signals_under(outline: Outline, container: str) -> dict[str, str]:
    """As `fields_under`, where `<name>/mean` is the signal `<name>` and its spread is no signal.

    So too a `<name>/value` beside a `<name>/weight`.
    """
    members = {key: field for key, field in fields_under(outline, container).items() if not _is_total(key)}
    # `ci` and `count` can be components. Beside a mean, they are statistics.
    marks = _SURE_SUMMARIES | (
        {"min", "max", "latest"} if fold(container) in ("reward", "rewards") else set()
    )
    holds_statistics = not marks.isdisjoint(map(fold, members))
    signals = {}
    for key, field in members.items():
        name, _, ending = key.rpartition("/")
        values = (members.get(f"{name}/{value}") for value in _VALUE_KEYS if f"{name}/weight" in members)
        if value := next(filter(None, values), None):
            signals[name] = value
        elif name and fold(ending) == "mean":
            signals[name] = field
        elif fold(ending) not in _SUMMARIES or not (name or holds_statistics):
            signals[key] = field
    return signals


def column_components(outline: Outline, total: str | None, unit: Unit) -> dict[str, str]:
    # In a rollout, `test_reward` pays for passing tests. In a table of steps, it is an evaluation.
    pays_for_tests = unit == "episode" and not outline.find("train_reward", "reward_train")
    views = _VIEWS_OF_THE_TOTAL - {"test"} if pays_for_tests else _VIEWS_OF_THE_TOTAL
    candidates = (field for field in outline.fields if field in outline.numeric and field != total)
    return {field: field for field in candidates if "/" not in field and _names_a_component(field, views)}


def names_a_total(name: str) -> bool:
    return fold(name) in _TOTALS


def is_reward_field(name: str) -> bool:
    """Whether a name alone says that its values are meant as rewards."""
    outer, _, key = name.partition("/")
    is_remark = not _REMARKS.isdisjoint(words(key))
    return names_a_total(name) or (bool(key) and fold(outer) in _OBJECTS and not is_remark)


def outcomes(outline: Outline, besides: Iterable[str | None] = ()) -> tuple[str, ...]:
    taken = set(besides)
    return tuple(
        field
        for field in outline.fields
        if field in outline.numeric and field not in taken and _is_outcome(field)
    )


def _object_components(outline: Outline) -> tuple[dict[str, str], list[str]]:
    totals = []
    for container in (*COMPONENT_OBJECTS, *(f"info/{name}" for name in COMPONENT_OBJECTS[:2])):
        members = fields_under(outline, container)
        totals += [field for key, field in members.items() if _is_total(key)]
        # `Reward/train` and `Reward/avg_100` are a habit of TensorBoard users, and no breakdown.
        if container == "reward" and all(_is_view_of_the_total(words(key)) for key in members):
            totals += [field for key, field in members.items() if fold(key) in _PLAIN_VIEWS]
        elif signals := signals_under(outline, container):
            return signals, totals
    return {}, totals


def _is_total(key: str) -> bool:
    return "/" not in key and fold(key) in _TOTAL_KEYS


def _is_view_of_the_total(parts: Iterable[str], views: set[str] = _VIEWS_OF_THE_TOTAL) -> bool:
    named = {word for word in parts if not word.isdigit()}
    return bool(named) and named <= views


def _names_a_component(field: str, views: set[str]) -> bool:
    parts = words(field)
    if len(parts) < 2 or parts[-1] in _SUMMARIES:
        return False
    if parts[-1] in ("bonus", "penalty") or parts[-2:] == ("reward", "func"):
        return True
    rest = parts[1:] if parts[0] == "reward" else parts[:-1] if parts[-1] == "reward" else ()
    return bool(rest) and not _is_view_of_the_total(rest, views)


def _is_outcome(field: str) -> bool:
    *outer, last = field.split("/")
    parts = set(words(last))
    is_under_reward = any(fold(name).startswith("reward") for name in (*outer, *field.split(".")[:-1]))
    return bool(parts & _OUTCOME_WORDS) and not parts & _NOT_OUTCOMES and not is_under_reward
