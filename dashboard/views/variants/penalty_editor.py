"""Editing penalty phrases and amounts. The edits live in the address until they are downloaded."""

import csv
import io
from dataclasses import replace
from typing import Literal

import streamlit as st

from analytics.agents.bandit.penalty_edits import edits_text, settings_text
from analytics.settings import PenaltyFamily
from dashboard.text import escaping
from dashboard.ui import page
from dashboard.views.bandit_scope import Scope, keep_edits

_WIDTHS = (1.5, 6, 1.7, 1.7)
_NEW_AMOUNT = 0.1


def penalty_editor(scope: Scope, decay: float | None) -> None:
    with st.expander("Edit the penalties", expanded=scope.edited, icon=":material/edit:"):
        page.caption(
            "Separate phrases with commas. Each match costs the amount, up to the cap; with no cap, "
            "a family is charged once. Every figure on the page follows at once, and no file changes."
        )
        for number, family in enumerate(scope.families):
            _family_row(scope, family, is_first=number == 0)
        with page.controls():
            st.text_input(
                "Add a family",
                key="penalty.new",
                placeholder="Its name",
                width=200,
                on_change=_add,
                args=(scope,),
            )
            st.download_button(
                "Download rewardboard.toml",
                settings_text(scope.workspace.settings, scope.families, decay),
                file_name="rewardboard.toml",
                mime="application/toml",
                icon=":material/download:",
                on_click="ignore",
            )
            st.button(
                "Undo edits", disabled=not scope.edited, on_click=lambda: keep_edits(scope.workspace, None)
            )


def _family_row(scope: Scope, family: PenaltyFamily, *, is_first: bool) -> None:
    values = {"phrases": _joined(family.phrases), "amount": family.amount, "cap": family.cap}
    keys = {field: f"penalty.{field}.{family.name}" for field in values}
    st.session_state.update({keys[field]: value for field, value in values.items()})

    def save() -> None:
        phrases, amount, cap = (st.session_state[key] for key in keys.values())
        edited = replace(
            family, phrases=_split(phrases), amount=round(amount or 0.0, 6), cap=cap and round(cap, 6)
        )
        _keep(scope, [edited if each is family else each for each in scope.families])

    name, phrases, amount, cap = st.columns(_WIDTHS, vertical_alignment="bottom")
    name.html(f'<p style="margin:0 0 .5rem;overflow-wrap:anywhere">{escaping.html(family.name)}</p>')
    shown: Literal["visible", "collapsed"] = "visible" if is_first else "collapsed"
    of = "" if is_first else f" of {escaping.markdown(family.name)}"
    phrases.text_input(f"Phrases{of}", key=keys["phrases"], on_change=save, label_visibility=shown)
    for place, field in ((amount, "amount"), (cap, "cap")):
        place.number_input(
            f"{field.capitalize()}{of}",
            0.0,
            1.0,
            None,
            0.01,
            key=keys[field],
            on_change=save,
            placeholder="once" if field == "cap" else "0",
            label_visibility=shown,
        )


def _add(scope: Scope) -> None:
    name = st.session_state["penalty.new"].strip()
    st.session_state["penalty.new"] = ""
    if name and all(family.name != name for family in scope.families):
        _keep(scope, [*scope.families, PenaltyFamily(name, (name,), _NEW_AMOUNT)])


def _keep(scope: Scope, families: list[PenaltyFamily]) -> None:
    keep_edits(scope.workspace, edits_text(scope.workspace.settings, families))


def _joined(phrases: tuple[str, ...]) -> str:
    """A phrase that holds a comma or a quotation mark goes in quotation marks."""
    return ", ".join(
        '"{}"'.format(each.replace('"', '""')) if {",", '"'} & set(each) else each for each in phrases
    )


def _split(text: str) -> tuple[str, ...]:
    cells = next(csv.reader(io.StringIO(text), skipinitialspace=True), [])
    return tuple(dict.fromkeys(cell.strip() for cell in cells if cell.strip()))
