"""TensorBoard event files. A resumed run adds a file to its folder."""

from dataclasses import replace

from analytics.producers.roles import Outline, Roles
from analytics.producers.trl import reward_functions
from analytics.producers.usual_names import fields_under, usual_roles

# TRL, CleanRL, and Stable-Baselines3 without a monitor.
_OTHER_TOTALS = ("train/reward", "train/objective/rlhf_reward", "charts/episodic_return", "eval/mean_reward")


def recognise(outline: Outline) -> Roles | None:
    if outline.container != "tfevents":
        return None
    # The steps of a tag that ends in /time are seconds, so it lines up with no other tag.
    by_step = replace(outline, fields=tuple(tag for tag in outline.fields if not tag.endswith("/time")))
    roles = replace(usual_roles(by_step, "tensorboard", "step"), merge="chain", splits_steps=True)
    return with_tagged_rewards(roles, by_step)


def with_tagged_rewards(roles: Roles, outline: Outline) -> Roles:
    """The totals and components that trainers send to TensorBoard, and under the same names elsewhere."""
    if terms := _locomotion_terms(outline):
        # These are logged per second of episode, and the total per episode.
        return replace(roles, components=terms, same_scale=False)
    if functions := reward_functions(outline, "train/rewards"):
        return replace(roles, total=outline.find_number("train/reward"), components=functions)
    return replace(roles, total=roles.total or outline.find_number(*_OTHER_TOTALS))


def _locomotion_terms(outline: Outline) -> dict[str, str]:
    episode = fields_under(outline, "Episode")
    terms = {name: tag for name, tag in episode.items() if name.startswith("rew_")}
    return terms | fields_under(outline, "Episode_Reward")
