"""Naming fields by hand: what there is to choose from, and the settings that say a choice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analytics.producers.chosen_fields import covered_place
from analytics.producers.roles import Outcome, Roles
from analytics.settings.model import Unit
from analytics.store.log import Log
from analytics.training.run import Run
from analytics.training.weights import SUMMED_TOTAL


@dataclass(frozen=True)
class Field:
    name: str
    is_numeric: bool
    count: int
    example: str | float | None
    role: str | None


@dataclass(frozen=True)
class RoleChoices:
    """The roles of a run, or of a table that is in none, and the fields that could have them."""

    key: str  # under [fields.paths]
    roles: Roles
    outcomes: Mapping[str, str]  # each one's field, and which way is better
    fields: tuple[str, ...]  # of the main table
    numbers: tuple[str, ...]  # likewise
    all_numbers: tuple[str, ...]  # of every table
    by_flag: frozenset[str]  # roles that no setting can change

    def edit(self, **roles: Any) -> dict[str, Any]:
        """A fragment of the settings. An empty value clears a role."""
        return {"fields": {"paths": {self.key: roles}}}

    def edit_unit(self, unit: Unit) -> dict[str, Any]:
        own, other = ("episodes", "metrics") if unit == "episode" else ("metrics", "episodes")
        return self.edit(**{own: {"reward": self.roles.total}, other: None})


def fields_of(log: Log) -> list[Field]:
    roles = log.roles
    taken = dict.fromkeys((each.field for each in roles.outcomes), "outcome")
    taken |= dict.fromkeys(roles.components.values(), "component")
    singles = ("time", "step", "group", "task", "prompt", "completion", "total")
    taken |= {getattr(roles, role): role for role in singles}
    fields = []
    for name, summary in log.table.fields.items():
        example = summary.last if summary.is_numeric or not summary.examples else summary.examples[0][1]
        fields.append(
            Field(name, summary.is_numeric, summary.count + summary.texts, example, taken.get(name))
        )
    return fields


def run_choices(run: Run) -> RoleChoices:
    is_one_file = len(run.files) == 1 and run.name.rpartition("/")[2] != run.folder.name
    place = run.files[0] if is_one_file else run.folder
    return _choices(run.logs, run.outcomes, place, depth=run.name.count("/") + 2)


def table_choices(log: Log) -> RoleChoices:
    return _choices([log], log.roles.outcomes, log.path, depth=3)


def _choices(logs: Sequence[Log], outcomes: Sequence[Outcome], place: Path, depth: int) -> RoleChoices:
    main = logs[0]
    flags = [choice for choice in main.settings.field_choices if choice.is_flag]
    return RoleChoices(
        key=_key(main, place, depth),
        roles=main.roles,
        outcomes={each.field: each.better for each in outcomes},
        fields=tuple(name for name in main.table.outline.fields if name != SUMMED_TOTAL),
        numbers=tuple(name for name in main.table.outline.numbers if name != SUMMED_TOTAL),
        all_numbers=tuple(dict.fromkeys(name for log in logs for name in log.table.outline.numbers)),
        by_flag=frozenset(
            role for role in ("reward", "outcomes") if any(getattr(flag, role) for flag in flags)
        ),
    )


def _key(log: Log, place: Path, depth: int) -> str:
    """The one already in use for this place, or else a path that holds wherever the folder is moved."""
    settings = log.settings
    for choice in reversed(settings.field_choices):
        if choice.path and covered_place(choice, log.path, settings) in (place, log.path):
            return choice.path
    if settings.path and place.is_relative_to(settings.path.parent):
        return place.relative_to(settings.path.parent).as_posix()
    return "/".join(place.parts[1:][-depth:])
