"""TRL's `trainer_state.json`. Each checkpoint holds the whole history up to it."""

from dataclasses import replace

from analytics.producers.roles import Outline, Roles
from analytics.producers.usual_names import signals_under, usual_roles

# Preference trainers log these under `rewards/`. They are no parts of a total.
_PREFERENCE_METRICS = {"chosen", "rejected", "accuracies", "margins"}


def recognise(outline: Outline) -> Roles | None:
    if not outline.is_named("trainer_state"):
        return None
    components = reward_functions(outline, "rewards")
    roles = usual_roles(outline, "trl", "step")
    total = roles.total or outline.find_number("objective/rlhf_reward")
    return replace(roles, total=total, components=components, merge="furthest")


def reward_functions(outline: Outline, container: str) -> dict[str, str]:
    signals = signals_under(outline, container)
    return {name: field for name, field in signals.items() if name not in _PREFERENCE_METRICS}
