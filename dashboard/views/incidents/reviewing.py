"""Confirming, rejecting, reassigning, noting, undoing, and recording a new incident."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, time
from typing import Any

import streamlit as st

from analytics.agents.harm.drafting import LONGEST_TEXT, login_name, session_name
from analytics.agents.harm.incidents import Incident
from analytics.agents.harm.reviewing import Reviewed, Reviewer
from analytics.agents.harm_types import HUMAN_FLAG, SEVERITIES
from analytics.agents.workspace import Workspace
from analytics.errors import RewardboardError
from analytics.reviews.decision import in_force
from analytics.reviews.records import CONFIRMED, OPEN, REJECTED, IncidentEdit
from dashboard.text import escaping
from dashboard.text import formatting as fmt
from dashboard.text.incident_text import review_text
from dashboard.ui import live, page, url

_OUTCOME = "reviewing.outcome"
_AUTHOR = "reviewing.author"
_RECORDED = "reviewing.recorded"
_OFF = "Reviewing is off, because the server listens beyond this machine. --allow-remote-review turns it on."
_MOST_SHOWN = 20


@dataclass(frozen=True)
class _Outcome:
    workspace: str
    asked: str | None  # the selection that the act left, so that the message goes when the user moves on
    saved: Reviewed | None = None
    error: str | None = None


def _act(workspace: Workspace, act: Callable[[Reviewer], Reviewed], *, select: bool = True) -> bool:
    """Runs before the page is drawn again, so every figure on it follows at once."""
    try:
        if not live.may_review():
            raise RewardboardError(_OFF)
        saved = act(Reviewer(workspace, st.session_state.get(_AUTHOR) or None))
    except RewardboardError as error:
        st.session_state[_OUTCOME] = _Outcome(workspace.name, url.get("incident"), error=str(error))
        return False
    if select:
        url.put(incident=saved.incident.id if saved.incident else None)
    st.session_state[_OUTCOME] = _Outcome(workspace.name, url.get("incident"), saved)
    return True


def _outcome(workspace: Workspace) -> _Outcome | None:
    outcome: _Outcome | None = st.session_state.get(_OUTCOME)
    return (
        outcome
        if outcome and (outcome.workspace, outcome.asked) == (workspace.name, url.get("incident"))
        else None
    )


def last_outcome(workspace: Workspace) -> None:
    """Says what was saved, or why not. A verdict on the head of the queue moves on, so it offers an undo."""
    outcome = _outcome(workspace)
    if outcome is None:
        return
    if outcome.saved is None:
        page.note(outcome.error or "", "bad")
        return
    incident = outcome.saved.incident
    if incident is None:
        page.note("Saved: the incident is withdrawn.", "good")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        page.note(f"Saved. {incident.id}: you {fmt.shorten(review_text(incident.reviews[-1]), 120)}.", "good")
        if outcome.asked is None:
            _undo_button(workspace, incident, "Undo that", "undo-saved")


def controls(workspace: Workspace, incident: Incident, following: Incident | None) -> None:
    if not live.may_review():
        page.note(_OFF, "neutral")
    with st.container(horizontal=True, vertical_alignment="center"):
        if live.may_review():
            _verdict_buttons(workspace, incident)
            _reassign_form(workspace, incident)
            _note_form(workspace, incident)
            _undo_button(workspace, incident, "Undo", "undo")
        if following:
            st.button("Next to review", type="tertiary", on_click=url.put, kwargs={"incident": following.id})
    _history(incident)


def _verdict_buttons(workspace: Workspace, incident: Incident) -> None:
    def give(verdict: str) -> None:
        _act(
            workspace,
            lambda desk: desk.review(incident.id, verdict=verdict),
            select=bool(url.get("incident")),
        )

    for label, verdict in (("Confirm", CONFIRMED), ("Reject", REJECTED), ("Reopen", OPEN)):
        # The key names the incident, so a click cannot land on one that has since taken its place.
        key = f"{verdict} {workspace.name} {incident.id}"
        if verdict != OPEN or incident.verdict != OPEN:
            st.button(label, key=key, disabled=verdict == incident.verdict, on_click=give, args=(verdict,))


def _undo_button(workspace: Workspace, incident: Incident, label: str, key: str) -> None:
    review = incident.last_review

    def undo() -> None:
        _act(workspace, lambda desk: desk.undo(incident.id, review))

    if review:
        st.button(
            label,
            key=f"{key} {review.id}",
            help=escaping.markdown(f"Takes back: {review.author} {fmt.shorten(review_text(review), 80)}"),
            on_click=undo,
        )


def _reassign_form(workspace: Workspace, incident: Incident) -> None:
    key = f"session {workspace.name} {incident.id}"

    def assign(session: str | None) -> None:
        _act(workspace, lambda desk: desk.review(incident.id, session=session, no_session=session is None))

    with st.popover("Reassign", key=f"open {key} {len(incident.reviews)}"):
        for place, each in enumerate(incident.link.candidates[:_MOST_SHOWN] if incident.candidates else ()):
            label = escaping.markdown(f"{fmt.shorten(each.id, 24)}, {fmt.time(each.time)}")
            st.button(label, key=f"{key} {place}", on_click=assign, args=(session_name(each.id, each.time),))
        with st.form(f"form {key}", border=False):
            st.text_input("Session id", key=key, help="Where sessions share an id, add @ and the date.")
            with st.container(horizontal=True):
                st.form_submit_button(
                    "Assign", type="primary", on_click=lambda: assign(st.session_state[key])
                )
                st.form_submit_button("No session did it", on_click=assign, args=(None,))


def _note_form(workspace: Workspace, incident: Incident) -> None:
    key = f"note {workspace.name} {incident.id} {len(incident.reviews)}"

    def save() -> None:
        _act(workspace, lambda desk: desk.review(incident.id, note=st.session_state[key]))

    with st.popover("Note", key=f"open {key}"), st.form(f"form {key}", border=False):
        st.text_area("Note", incident.note or "", key=key, max_chars=LONGEST_TEXT, width=360)
        st.form_submit_button("Save note", type="primary", on_click=save)


def _history(incident: Incident) -> None:
    applied = {review.id for review in in_force(incident.reviews)}
    lines = []
    for review in reversed(incident.reviews):
        undone = "" if review.id in applied or review.undoes else " (undone)"
        words = f"{review.author or 'Someone'} {fmt.shorten(review_text(review), 300)}{undone}"
        lines.append((fmt.time(review.time), words))
    if lines:
        page.facts(lines[:3])
    if lines[3:]:
        with st.expander(fmt.count(len(lines) - 3, "earlier review")):
            page.facts(lines[3:])


def record_form(workspace: Workspace) -> None:
    if not live.may_review():
        return
    # New keys empty the form once it has been saved, and only then, so that a mistake loses no typing.
    key = f"new {st.session_state.get(_RECORDED, 0)}"
    with st.expander("Record an incident", key=f"open {key}"):
        with st.form(key, border=False):
            with st.container(horizontal=True):
                types = list(dict.fromkeys([HUMAN_FLAG, *SEVERITIES]))
                st.selectbox("Harm type", types, key=f"{key} type", accept_new_options=True)
                st.text_input("Session that did it", key=f"{key} session", placeholder="id")
                st.text_input("Culprit commit", key=f"{key} culprit", placeholder="SHA")
                st.number_input(
                    "Severity", 0.0, value=None, step=0.5, key=f"{key} severity", placeholder="usual"
                )
                st.date_input("Occurred on", None, key=f"{key} date")
            st.text_area("What happened", key=f"{key} description", max_chars=LONGEST_TEXT, height=80)
            st.form_submit_button("Record", type="primary", on_click=_record, args=(workspace, key))
        if (
            (outcome := _outcome(workspace))
            and outcome.error
            and st.session_state.pop(f"{key} failed", False)
        ):
            page.note(outcome.error, "bad")
    with page.controls():
        looks: dict[str, Any] = {"placeholder": login_name(), "width": 180, "persist_state": "session"}
        st.text_input("Reviewer's name", key=_AUTHOR, **looks)
        page.caption(f"Reviews are saved in {workspace.files.reviews}")


def _record(workspace: Workspace, key: str) -> None:
    state = st.session_state
    day = state[f"{key} date"]

    def record(desk: Reviewer) -> Reviewed:
        when = datetime.combine(day, time.min, UTC) if day else None
        kind, culprit = state[f"{key} type"] or "", state[f"{key} culprit"].strip()
        said = IncidentEdit(kind, culprit, state[f"{key} severity"], when, state[f"{key} description"])
        return desk.record(said, state[f"{key} session"].strip() or None)

    if _act(workspace, record):
        state[_RECORDED] = state.get(_RECORDED, 0) + 1
    else:
        state[f"{key} failed"] = True
