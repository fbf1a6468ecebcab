"""The catalogue of a range of episodes, merged from sums that are already at hand."""

from collections.abc import Mapping, Sequence

import numpy as np

from analytics.stats.comoments import Floats
from analytics.store.episodes import EpisodeFilter, Episodes
from analytics.training.catalogue import RunCatalogue, catalogue
from analytics.training.run import Run
from analytics.training.stretches import Stretch, stretches
from analytics.training.tallies import Tallies, Tally, tally


def range_catalogue(run: Run, where: EpisodeFilter) -> RunCatalogue:
    """The same as `catalogue`, for a caller that goes on to other ranges, the history or correlations."""

    def add_up(episodes: Episodes, where: EpisodeFilter, weights: Mapping[str, float]) -> Tallies:
        # Groups may span stretches, and the other cases teach by something other than the total.
        is_additive = episodes.has_total and episodes.same_scale and not episodes.has_groups
        parts = stretches(run, episodes, where).parts if is_additive and not episodes.rare_signals else ()
        return merged(parts, episodes.signals) if parts else tally(episodes, where, weights)

    return catalogue(run, where, add_up)


@np.errstate(over="ignore", invalid="ignore")
def merged(parts: Sequence[Stretch], names: Sequence[str]) -> Tallies:
    def stacked(field: str) -> Floats:
        return np.array([getattr(part, field) for part in parts])

    scored, total = stacked("scored"), stacked("total")
    gaps = np.where(scored > 0, total / np.maximum(scored, 1) - total.sum() / max(scored.sum(), 1), 0)
    latest = max(parts, key=lambda part: part.last)
    columns = {
        name: stacked(name).sum(axis=0) for name in ("present", "up", "down", "sum", "sum_where_scored")
    }
    columns["min"], columns["max"] = stacked("min").min(axis=0), stacked("max").max(axis=0)
    columns["covariation"] = stacked("covariation").sum(axis=0) + gaps @ stacked("sum_where_scored")
    lasts = [None if np.isnan(value) else value for value in latest.last_values.tolist()]
    return Tallies(
        episodes=int(stacked("episodes").sum()),
        scored=int(scored.sum()),
        total=float(total.sum()),
        total_size=float(stacked("total_size").sum()),
        variation=float(stacked("variation").sum() + scored @ gaps**2),
        last_episode=latest.last,
        signals={
            name: Tally(**{field: values[at].item() for field, values in columns.items()}, last=lasts[at])
            for at, name in enumerate(names)
        },
    )
