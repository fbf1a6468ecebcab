"""A Weights & Biases run's history, as `run.history()` or `run.scan_history()` gives it."""

from dataclasses import replace

from analytics.producers.roles import Outline, Roles
from analytics.producers.tensorboard import with_tagged_rewards
from analytics.producers.usual_names import usual_roles


def recognise(outline: Outline) -> Roles | None:
    if "_step" not in outline.fields or {"_runtime", "_timestamp"}.isdisjoint(outline.fields):
        return None
    roles = usual_roles(outline)
    is_summary = outline.is_named("wandb-summary")  # the last value of each metric
    if is_summary or roles.unit == "episode":
        return None
    return with_tagged_rewards(replace(roles, format="wandb", splits_steps=roles.step != "_step"), outline)
