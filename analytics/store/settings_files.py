"""Finding the `rewardboard.toml` that applies to a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from analytics.errors import RewardboardError
from analytics.locations import kept_locally
from analytics.readers.text import UnreadableFile, read_text
from analytics.settings import FieldChoice, Settings
from analytics.settings.reading import parse_settings, settings_of

SETTINGS_FILE = "rewardboard.toml"
_SPELLINGS = (SETTINGS_FILE, "rewardboard.TOML", "Rewardboard.toml", "rewardboard.toml.txt")


class SettingsFinder:
    """The settings given by name, else the nearest at or above a folder."""

    def __init__(
        self,
        config: Path | None = None,
        edits: Sequence[Mapping[str, Any]] = (),
        flags: FieldChoice | None = None,
    ) -> None:
        """`edits` are laid over each file's settings, and `flags` overrule them."""
        self._edits, self._flags = edits, flags
        self._given = self._edited(read_settings(config)) if config else None
        self._nearest: dict[Path, Settings] = {}

    def for_folder(self, folder: Path) -> Settings:
        if self._given:
            return self._given
        if folder not in self._nearest:
            if found := settings_file_in(kept_locally(folder)) or settings_file_in(folder):
                self._nearest[folder] = self._edited(read_settings(found))
            else:
                is_top = folder.parent == folder
                self._nearest[folder] = self._edited(Settings()) if is_top else self.for_folder(folder.parent)
        return self._nearest[folder]

    def _edited(self, settings: Settings) -> Settings:
        if self._edits:
            from analytics.settings.writing import merged

            settings = settings_of(reduce(merged, self._edits, settings.document), settings.path)
        return (
            replace(settings, field_choices=(*settings.field_choices, self._flags))
            if self._flags
            else settings
        )

    def agrees_with(self, earlier: "SettingsFinder") -> bool:
        """Whether every answer that the earlier one gave still holds."""
        try:
            return self._given == earlier._given and all(
                self.for_folder(folder) == settings for folder, settings in earlier._nearest.items()
            )
        except RewardboardError:
            return False  # and they are refused where a log has need of them

    def candidates(self) -> list[Path]:
        """The files whose change, or appearance, would change an answer given so far."""
        read = [settings.path for settings in (self._given, *self._nearest.values()) if settings]
        return [*filter(None, set(read)), *(kept_locally(folder) / SETTINGS_FILE for folder in self._nearest)]


def settings_file_in(folder: Path) -> Path | None:
    try:
        return next((folder / name for name in _SPELLINGS if (folder / name).is_file()), None)
    except OSError:
        return None


def read_settings(path: Path) -> Settings:
    try:
        return parse_settings(read_text(path), path)
    except UnreadableFile as error:
        raise RewardboardError(f"The settings in {path} cannot be used: {error.problem.message}.") from None
