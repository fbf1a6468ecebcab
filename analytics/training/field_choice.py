"""Naming a table's fields by hand: the choices, the settings for one, and what it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import tomli_w

from analytics.database import Database
from analytics.settings.model import Unit
from analytics.settings.reading import parse_settings
from analytics.store.log import Log, interpret
from analytics.training.catalogue import RunCatalogue, catalogue
from analytics.training.run import Run
from analytics.training.writer import Writer

Choice = Mapping[str, str | Sequence[str] | None]  # by the names of the settings


@dataclass(frozen=True)
class Field:
    name: str
    is_numeric: bool
    count: int
    example: str | float | None
    role: str | None


def fields_of(log: Log) -> list[Field]:
    roles = log.roles
    taken = dict.fromkeys((each.field for each in roles.outcomes), "outcome") | dict.fromkeys(
        roles.components.values(), "component"
    )
    singles = {
        "time": roles.time,
        "step": roles.step,
        "group": roles.group,
        "task": roles.task,
        "total": roles.total,
    }
    taken |= {name: role for role, name in singles.items() if name}
    fields = []
    for name, summary in log.table.fields.items():
        example = summary.last if summary.is_numeric or not summary.examples else summary.examples[0][1]
        fields.append(
            Field(name, summary.is_numeric, summary.count + summary.texts, example, taken.get(name))
        )
    return fields


def settings_for(log: Log, unit: Unit, choice: Choice) -> str:
    """The whole settings file in force, with this choice in it."""
    document = log.settings.document
    section = {
        "episodes" if unit == "episode" else "metrics": {key: value for key, value in choice.items() if value}
    }
    return tomli_w.dumps({**document, "fields": {**document.get("fields", {}), **section}})


def try_settings(log: Log, text: str, db: Database) -> RunCatalogue:
    tried = interpret(log.table.members[0], parse_settings(text), db)
    path = log.table.outline.path
    return catalogue(Run(path.name, path.parent, [Writer((tried,))], db))
