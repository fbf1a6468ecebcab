"""`rewardboard.toml`: what can be set, and every default."""

from analytics.settings.model import (
    DIMENSIONS,
    EpisodeFields,
    MetricFields,
    Mute,
    PenaltyFamily,
    Settings,
    SignalSettings,
)

__all__ = [
    "DIMENSIONS",
    "EpisodeFields",
    "MetricFields",
    "Mute",
    "PenaltyFamily",
    "Settings",
    "SignalSettings",
]
