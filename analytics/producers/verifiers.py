"""The `results.jsonl` of verifiers: one rollout a row, each reward function a column or under `metrics`."""

from dataclasses import replace

from analytics.names import fold, words
from analytics.producers.roles import Outline, Roles
from analytics.producers.usual_names import STEPS, outcomes, signals_under, usual_roles

# Numbers that stand beside the reward functions: by whole name, and by the last word of the name.
_ROLLOUT_FIELDS = {"reward", "advantage", "answer", "task", "info", "error", "seed", "success", "timestamp"}
_BOOKKEEPING = {"id", "idx", "index", "ms", "time", "tokens", "turns", "calls", "completed", "truncated"}


def recognise(outline: Outline) -> Roles | None:
    is_rollout = outline.find("completion") and outline.find("reward") and not outline.find(*STEPS)
    if not (is_rollout and (outline.is_named("results") or outline.find("generation_ms", "timing/total_ms"))):
        return None
    roles = usual_roles(outline, "verifiers", "episode")
    columns = {field: field for field in outline.fields if field in outline.numeric and "/" not in field}
    functions = signals_under(outline, "metrics") or columns
    components = {name: field for name, field in functions.items() if _is_reward_function(name)}
    return replace(
        roles,
        total=outline.find("reward"),
        rival_totals=(),
        components=components or roles.components,
        outcomes=outcomes(outline, besides=[*components, *components.values()]),
        task=outline.find("example_id", "id") or roles.task,
        group=roles.group or outline.find("id"),
    )


def _is_reward_function(name: str) -> bool:
    return fold(name) not in _ROLLOUT_FIELDS and not _BOOKKEEPING.intersection(words(name)[-1:])
