"""The Tinker cookbook's `metrics.jsonl`. Evaluation rows repeat a step with other keys."""

from dataclasses import replace

from analytics.sources.trainers.roles import Outline, Roles
from analytics.sources.trainers.usual_names import usual_roles


def recognise(outline: Outline) -> Roles | None:
    if not outline.find("env/all/reward/total", "progress/done_frac", "env/all/total_episodes"):
        return None
    roles = usual_roles(outline, "tinker", "step")
    return replace(roles, step=roles.step or outline.find_number("progress/batch"))
