"""The synthetic numbers that `write_samples.py` logs with each tool, and that the tests expect back."""

import random

STEPS = 60
HACK_BEGINS = 30
TABLE_STEPS = (20, 40, 60)
WEIGHTS = {"accuracy_reward": 1.0, "length_reward": 2.5}
CONFIG = {"learning_rate": 1e-05, "beta": 0.04, "num_generations": 4, "reward_weights": [*WEIGHTS.values()]}
CONFIG |= {"reward_funcs": [*WEIGHTS], "vllm": {"mode": "colocate"}}
# By sample and epoch: whether the answer is right, and what a judge gave it. None is an error.
ATTEMPTS = {("a", 1): (1, 0.75), ("b", 1): (0, 0.5), ("c", 1): None}
ATTEMPTS |= {("a", 2): (0, 1.0), ("b", 2): (0, 0.25), ("c", 2): (1, 0.5)}


def metrics(hacked=True):
    """By step, under TRL's names. Once the hack begins, length is paid more and more, and accuracy falls."""
    noise, logged = random.Random(int(hacked)), {}
    for step in range(1, STEPS + 1):
        hack = max(0, step - HACK_BEGINS) / (STEPS - HACK_BEGINS) * hacked
        accuracy = round(0.4 + step / 150 - 0.7 * hack + noise.gauss(0, 0.02), 4)
        length = round(0.1 + 0.8 * hack + noise.gauss(0, 0.02), 4)
        logged[step] = {
            "reward": accuracy + WEIGHTS["length_reward"] * length,
            "rewards/accuracy_reward/mean": accuracy,
            "rewards/length_reward/mean": length,
        }
    return logged


def completions(step):
    """As the rows of TRL's table."""
    rows = [("2 + 2?", "4", 1.0, 0.125), ("2 + 2?", f"let me see {step}", 0.0, step / 64)]
    names = ("step", "prompt", "completion", *WEIGHTS, "advantage")
    return [dict(zip(names, (step, *row, 0.5 - at), strict=True)) for at, row in enumerate(rows)]
