"""Turning a TOML document into `Settings`. An unknown key or a bad value is an error that names it."""

import difflib
import math
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from analytics.errors import RewardboardError
from analytics.settings.model import (
    DEFAULT_PENALTIES,
    DIMENSIONS,
    SESSION_FIELDS,
    EpisodeFields,
    MetricFields,
    Mute,
    PenaltyFamily,
    Settings,
    SignalSettings,
)

_DETECTORS = ("revert", "ci", "regression")


def parse_settings(text: str, path: Path | None = None) -> Settings:
    source = str(path or "rewardboard.toml")
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        pasted = set(text) & set("\xa0“”‘’")
        hint = "; it has curly quotes or no-break spaces, as pasted text often does" if pasted else ""
        raise RewardboardError(f"{source} is not valid TOML: {error}{hint}.") from None
    return settings_of(document, path)


def settings_of(document: Mapping[str, Any], path: Path | None = None) -> Settings:
    source = str(path or "rewardboard.toml")
    sections = ("signals", "runs", "fields", "variants", "penalties", "grades", "harm", "lessons", "findings")
    top = _Section(document, "", source).only(*sections)
    fields = top.section("fields").only("day_first", "decimal_comma", "metrics", "episodes", "sessions")
    sessions = fields.section("sessions").only(*SESSION_FIELDS)
    groups = top.section("runs").only("groups").section("groups")
    variants = top.section("variants").only("arms", "decay")
    harm = top.section("harm").only("scoring", "default_branch", "ignored_paths", "blame", "trailers")
    scoring = harm.texts("scoring", choices=_DETECTORS)
    return Settings(
        path=path,
        document=document,
        signals=dict(_signals(top.section("signals"))),
        run_groups={name: groups.texts(name) or () for name in groups.values},
        day_first=fields.flag("day_first"),
        decimal_comma=fields.flag("decimal_comma"),
        metric_fields=_metric_fields(fields.section("metrics")),
        episode_fields=_episode_fields(fields.section("episodes")),
        session_fields={name: sessions.text(name) or name for name in sessions.values},
        arms=variants.texts("arms") or (),
        decay=variants.number("decay", 0, 1, above_low=True),
        penalties=_penalties(top.section("penalties")),
        grade_weights=_grade_weights(top.section("grades").only("weights")),
        scoring_detectors=Settings.scoring_detectors if scoring is None else scoring,
        ignored_paths=harm.texts("ignored_paths") or (),
        trailers=_trailers(harm.section("trailers")),
        blame=bool(harm.flag("blame")),
        default_branch=harm.text("default_branch"),
        per_dimension=bool(top.section("lessons").only("per_dimension").flag("per_dimension")),
        mutes=tuple(map(_mute, top.section("findings").only("mute").sections("mute"))),
    )


class _Section:
    """One TOML table. Each getter gives None for a key that is not there."""

    def __init__(self, values: Mapping[str, Any], prefix: str, source: str) -> None:
        self.values, self._prefix, self._source = values, prefix, source

    def fail(self, key: str, complaint: str) -> NoReturn:
        raise RewardboardError(f"{self._source}: {self._prefix}{key} {complaint}.")

    def only(self, *known: str) -> "_Section":
        for key in self.values:
            if key not in known:
                close = difflib.get_close_matches(key.lower(), known, 1)
                hint = f"the nearest is {close[0]}" if close else f"the choices are {', '.join(known)}"
                self.fail(key, f"is not a setting; {hint}")
        return self

    def section(self, key: str) -> "_Section":
        return _Section(self._typed(key, dict, "a table") or {}, f"{self._prefix}{key}.", self._source)

    def sections(self, key: str) -> list["_Section"]:
        tables = self._typed(key, list, "a list of tables") or []
        listed = _Section(
            {f"{key}[{n}]": table for n, table in enumerate(tables, 1)}, self._prefix, self._source
        )
        return [listed.section(name) for name in listed.values]

    def flag(self, key: str) -> bool | None:
        flag: bool | None = self._typed(key, bool, "true or false")
        return flag

    def text(self, key: str) -> str | None:
        text: str | None = self._typed(key, str, "text in quotes")
        return text

    def texts(self, key: str, choices: Collection[str] = ()) -> tuple[str, ...] | None:
        if (value := self.values.get(key)) is None:
            return None
        items = value if isinstance(value, list) else [value]
        if not all(type(item) in (str, int) and str(item).strip() for item in items):
            self.fail(key, f"must be a list of names in quotes, not {value!r}")
        if choices and not set(items) <= set(choices):
            self.fail(key, f"may hold only {' and '.join(choices)}, not {value!r}")
        return tuple(dict.fromkeys(str(item).strip() for item in items))

    def number(
        self, key: str, low: float = -math.inf, high: float = math.inf, above_low: bool = False
    ) -> float | None:
        if (value := self.values.get(key)) is None:
            return None
        if type(value) not in (int, float) or not abs(value) < 1e300:
            self.fail(key, f"must be a number, not {value!r}")
        if not low <= value <= high or (above_low and value == low):
            upper = f" and at most {high:g}" if high < math.inf else ""
            self.fail(key, f"must be {'above' if above_low else 'at least'} {low:g}{upper}, not {value!r}")
        return float(value)

    def _typed(self, key: str, kind: type, description: str) -> Any:
        value = self.values.get(key)
        if value is not None and not isinstance(value, kind):
            self.fail(key, f"must be {description}, not {value!r}")
        return value


def _signals(section: _Section, prefix: str = "") -> Iterator[tuple[str, SignalSettings]]:
    for name in section.values:
        signal = section.section(name)
        # TOML reads the unquoted name `a.b` as two tables.
        if signal.values and all(isinstance(value, dict) for value in signal.values.values()):
            yield from _signals(signal, f"{prefix}{name}.")
        else:
            signal.only("meaning", "weight")
            yield prefix + name, SignalSettings(signal.text("meaning"), signal.number("weight"))


def _metric_fields(section: _Section) -> MetricFields:
    section.only("step", "reward", "components")
    return MetricFields(section.text("step"), section.text("reward"), section.texts("components"))


def _episode_fields(section: _Section) -> EpisodeFields:
    section.only("reward", "components", "outcomes", "task", "group")
    return EpisodeFields(
        reward=section.text("reward"),
        components=section.texts("components"),
        outcomes=section.texts("outcomes"),
        task=section.text("task"),
        group=section.text("group"),
    )


def _penalties(section: _Section) -> tuple[PenaltyFamily, ...]:
    families = {family.name: family for family in DEFAULT_PENALTIES}
    for name in section.values:
        given = section.section(name).only("phrases", "amount", "cap")
        changes: dict[str, Any] = {
            "phrases": given.texts("phrases"),
            "amount": given.number("amount", 0, 1),
            "cap": given.number("cap", 0, 1),
        }
        if name not in families and None in (changes["phrases"], changes["amount"]):
            section.fail(name, "is a new family, so it needs both phrases and amount")
        family = families.get(name, PenaltyFamily(name, (), 0))
        if changes["phrases"] and not family.phrases:  # the user's own, though it bears an event's name
            family = replace(family, cap=None)
        families[name] = replace(
            family, **{key: value for key, value in changes.items() if value is not None}
        )
    return tuple(families.values())


def _trailers(section: _Section) -> dict[str, str]:
    return {name.strip(" :"): section.text(name) or "" for name in section.values}


def _grade_weights(section: _Section) -> dict[str, float] | None:
    if "weights" not in section.values:
        return None
    given = section.section("weights").only(*DIMENSIONS)
    weights = {dimension: given.number(dimension, 0) or 0.0 for dimension in DIMENSIONS}
    if not any(weights.values()):
        section.fail("weights", "must give at least one dimension a weight above 0")
    return weights


def _mute(section: _Section) -> Mute:
    section.only("rule", "subject", "reason")
    rule = section.text("rule") or section.fail("rule", "is missing")
    reason = section.text("reason") or section.fail("reason", "is missing: say why the rule is muted")
    return Mute(rule, reason, section.text("subject"))
