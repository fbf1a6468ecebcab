"""The Tinker cookbook's `metrics.jsonl`, and the rollout summaries in each `iteration_N` folder."""

from dataclasses import replace

from analytics.producers.roles import Outline, Roles
from analytics.producers.usual_names import usual_roles


def recognise(outline: Outline) -> Roles | None:
    if outline.path.name.endswith("_rollout_summaries.jsonl") and outline.find_number("total_reward"):
        return replace(
            usual_roles(outline, "tinker-rollouts", "episode"),
            rival_totals=(),
            group=outline.find("group_idx"),
            merge="chain",
            own_run=not outline.path.name.startswith("train_"),
        )
    if not outline.find("env/all/reward/total", "progress/done_frac", "env/all/total_episodes"):
        return None
    roles = usual_roles(outline, "tinker", "step")
    return replace(roles, step=roles.step or outline.find_number("progress/batch"), splits_steps=True)
