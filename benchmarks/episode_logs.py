"""Synthetic episode logs of any size, shaped like those of a custom PPO loop."""

import random
from pathlib import Path

import orjson

# Name, the share of episodes that log it, and the most that it pays.
SIGNALS = (
    ("step_cost", 1.0, -0.01),
    ("diagnosis_correct", 0.4, 0.3),
    ("summary_quality", 1.0, 0.2),
    ("steps_in_order", 1.0, 0.1),
    ("judge", 1.0, 0.15),
    ("evidence_cited", 0.2, 0.1),
    ("repair_efficiency", 0.45, 0.15),
    ("varied_evidence", 0.45, 0.05),
    ("quick_diagnosis_bonus", 0.25, 0.1),
    ("checklist_match_bonus", 0.7, 0.05),
    ("few_writes_bonus", 1.0, 0.05),
    ("fast_finish_bonus", 0.45, 0.08),
    ("exploration_breadth", 1.0, 0.08),
    ("complete_summary_bonus", 1.0, 0.06),
    ("follow_up_quality_bonus", 1.0, 0.03),
)
LATE_SIGNAL = "first_seen_on_the_last_line"
DISTINCT_LINES = 50_000


def episode_line(rng: random.Random, extra: dict[str, float] | None = None) -> bytes:
    components = {
        name: round(most * rng.random(), 4) for name, share, most in SIGNALS if rng.random() < share
    } | (extra or {})
    episode = {
        "task_id": f"task{rng.randrange(50)}",
        "tier": "advanced",
        "cumulative_reward": round(sum(components.values()) + rng.random(), 4),
        "grade_total": round(rng.random(), 2),
        "n_steps": rng.randrange(4, 30),
        "mitigation_applied": rng.random() < 0.5,
        "root_cause_identified": rng.random() < 0.4,
        "reward_breakdown": components,
    }
    return orjson.dumps(episode, option=orjson.OPT_APPEND_NEWLINE).replace(b'":', b'": ').replace(b",", b", ")


def write_episodes(path: Path, count: int, seed: int = 0) -> None:
    """Appends `count` episodes with 15 signals. The last has one more, which no earlier line has."""
    rng = random.Random(seed)
    lines = [episode_line(rng) for _ in range(min(count, DISTINCT_LINES))]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as log:
        for start in range(0, count - 1, DISTINCT_LINES):
            log.writelines(rng.choices(lines, k=min(DISTINCT_LINES, count - 1 - start)))
        log.write(episode_line(rng, {LATE_SIGNAL: 1.0}))
