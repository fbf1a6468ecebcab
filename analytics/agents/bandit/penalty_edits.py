"""Penalty families that a user is trying out, to and from the text of a `rewardboard.toml`."""

from collections.abc import Iterable, Sequence
from typing import Any

import tomli_w

from analytics.settings import PenaltyFamily, Settings
from analytics.settings.model import DEFAULT_PENALTIES
from analytics.settings.reading import parse_settings


def with_edits(settings: Settings, edits: str) -> tuple[PenaltyFamily, ...]:
    """The settings' families after `edits`, which is TOML. Raises RewardboardError if that is not valid."""
    parsed = parse_settings(edits)
    named = parsed.document.get("penalties", {})
    edited = (family for family in parsed.penalties if family.name in named)
    return tuple({family.name: family for family in (*settings.penalties, *edited)}.values())


def edits_text(settings: Settings, families: Sequence[PenaltyFamily]) -> str | None:
    """What `with_edits` needs to arrive at these families, or None if they are the settings' own."""
    changed = _tables(family for family in families if family not in settings.penalties)
    return tomli_w.dumps({"penalties": changed}, indent=0) if changed else None


def settings_text(settings: Settings, families: Sequence[PenaltyFamily], decay: float | None) -> str:
    """The whole settings file with these families and this decay, to replace the one in force."""
    document = {**settings.document, "penalties": _tables(families)}
    if decay != settings.decay:
        variants = {key: value for key, value in document.get("variants", {}).items() if key != "decay"}
        document["variants"] = variants | ({"decay": decay} if decay else {})
    return tomli_w.dumps(document)


def _tables(families: Iterable[PenaltyFamily]) -> dict[str, dict[str, Any]]:
    # Leaving out the cap of a family that has one by default would bring that cap back.
    capped = {family.name for family in DEFAULT_PENALTIES if family.cap is not None}
    tables = {}
    for family in families:
        cap = family.amount if family.cap is None and family.name in capped else family.cap
        tables[family.name] = {"phrases": list(family.phrases), "amount": family.amount}
        if cap is not None:
            tables[family.name]["cap"] = cap
    return tables
