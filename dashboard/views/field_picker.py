"""The part of the Data page that shows a table's fields and lets the user say which is which."""

from collections.abc import Sequence

import streamlit as st

from analytics.database import Database
from analytics.settings.model import Unit
from analytics.store.log import Log
from analytics.training.catalogue import RunCatalogue
from analytics.training.field_choice import Choice, Field, fields_of, settings_for, try_settings
from dashboard.text import formatting as fmt
from dashboard.ui import page
from dashboard.ui.columns import Column
from dashboard.ui.table import table

_UNITS: dict[Unit, str] = {"episode": "An episode", "step": "A logged step"}


def show_fields(log: Log, name: str, db: Database) -> None:
    fields = fields_of(log)
    page.section(f"Fields of {name}", "Nested names are joined with a slash.")
    listing, picker = st.columns(2, gap="large")
    with listing:
        columns = [
            Column("Field", lambda field: field.name),
            Column("Read as", lambda field: field.role or ("metric" if field.is_numeric else "text")),
            Column("Values", lambda field: field.count),
            Column(
                "Example", lambda field: field.example, text=lambda f: fmt.shorten(fmt.cell(f.example), 28)
            ),
        ]
        table(
            fields, columns, key="fields", search="Search fields" if len(fields) > 12 else None, page_size=12
        )
    with picker:
        unit, choice = _pick(log, fields, f"fields.{name}")
        if choice["reward"] or choice["components"]:
            _offer(log, settings_for(log, unit, choice), db)
        else:
            page.caption("Choose the total or the components to get the settings that say so.")


def _pick(log: Log, fields: Sequence[Field], key: str) -> tuple[Unit, Choice]:
    roles, names = log.roles, [field.name for field in fields]
    numbers = [field.name for field in fields if field.is_numeric]

    def one(label: str, options: list[str], current: str | None) -> str | None:
        index = options.index(current) if current in options else None
        return st.selectbox(label, options, index, key=f"{key}.{label}", placeholder="None")

    def many(label: str, current: Sequence[str]) -> list[str]:
        chosen = [name for name in current if name in numbers]
        return st.multiselect(label, numbers, chosen, key=f"{key}.{label}", placeholder="None")

    units = list(_UNITS)
    unit = st.radio("A row is", units, units.index(roles.unit), _UNITS.__getitem__, key, horizontal=True)
    choice: dict[str, str | Sequence[str] | None] = {
        "reward": one("Total reward", numbers, roles.total),
        "components": many("Components", list(roles.components.values())),
    }
    if unit == "step":
        return unit, choice | {"step": one("Step", numbers, roles.step)}
    choice["outcomes"] = many("Outcomes", [each.field for each in roles.outcomes])
    left, right = st.columns(2)
    with left:
        choice["task"] = one("Task", names, roles.task)
    with right:
        choice["group"] = one("Group", names, roles.group)
    return unit, choice


def _offer(log: Log, text: str, db: Database) -> None:
    page.note(_outcome(try_settings(log, text, db)))
    place = log.settings.path or log.table.outline.path.with_name("rewardboard.toml")
    page.caption(f"To keep this, save it as {place}. The dashboard follows at once.")
    st.code(text, "toml", height=220 if text.count("\n") > 9 else "content")
    st.download_button(
        "rewardboard.toml", text, "rewardboard.toml", on_click="ignore", icon=":material/download:"
    )


def _outcome(tried: RunCatalogue) -> str:
    facts = [fmt.count(tried.episodes, tried.unit), fmt.count(len(tried.signals), "signal")]
    if tried.mean_reward is not None:
        facts.append(f"a mean reward of {fmt.number(tried.mean_reward)}")
    if tried.unexplained is not None:
        facts.append(f"{fmt.number(tried.unexplained)} of it unexplained")
    return f"Read this way, the file has {', '.join(facts[:-1])} and {facts[-1]}."
