"""The `results.jsonl` of verifiers: one rollout a row, each reward function a column or under `metrics`."""

import math
from dataclasses import replace
from typing import Any

from analytics.names import fold, words
from analytics.producers.roles import Outline, Roles
from analytics.producers.usual_names import STEPS, outcomes, signals_under, usual_roles
from analytics.readers.batch import Record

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


def trace_rows(record: Record) -> list[Record] | None:
    """A line of `traces.jsonl` is a trace, or an episode that holds one for each agent."""
    if "nodes" in record and "rewards" in record:
        return [_trace_row(record)]
    traces = _objects(record.get("traces"))
    if not any("nodes" in trace for trace in traces):
        return None
    shared = {name: value for name, value in record.items() if name != "traces"}
    # A judge or a simulated user leaves a trace too, which is paid nothing.
    return [_trace_row(shared | trace) for trace in [t for t in traces if t.get("rewards")] or traces[:1]]


def _trace_row(trace: Record) -> Record:
    nodes = _objects(trace.get("nodes"))
    first = next((at for at, node in enumerate(nodes) if node.get("sampled")), len(nodes))
    messages = [node.get("message") for node in nodes]
    row = {name: value for name, value in trace.items() if name != "nodes"}
    row |= {"prompt": messages[:first] or None, "completion": messages[first:] or None}
    rewards = trace.get("rewards")
    paid = [_paid(reward) for reward in rewards.values()] if isinstance(rewards, dict) else []
    # A rollout that failed before it was scored has no reward, which is not a zero.
    return {"reward": sum(paid) if paid else None} | row


def _paid(reward: Any) -> float:
    parts = (reward.get("score"), reward.get("weight", 1)) if isinstance(reward, dict) else (reward, 1)
    return math.prod(part if isinstance(part, int | float) and abs(part) < 1e150 else 0 for part in parts)


def _objects(items: Any) -> list[Record]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
