"""What the rules about training runs share."""

from analytics.findings.rule import MIN_ROWS, need
from analytics.store.episodes import EpisodeFilter, Episodes
from analytics.store.run import Run


def enough_episodes(run: Run) -> Episodes:
    episodes = need(run.episodes, "a logged reward")
    need(episodes.count >= MIN_ROWS, f"{MIN_ROWS} episodes or steps")
    return episodes


def thirds(episodes: Episodes) -> tuple[EpisodeFilter, EpisodeFilter]:
    """The first third and the last."""
    size = episodes.count // 3
    return EpisodeFilter(last=size), EpisodeFilter(first=episodes.count - size + 1)
