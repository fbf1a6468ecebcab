"""Settings that the user is trying out, and the bar that offers to save them.

They are a fragment of `rewardboard.toml`, kept in the view's `settings` parameter. `live.board()` has them
laid over the saved settings, so a page needs only to `put` them and to draw its controls from the board.
"""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import streamlit as st

from analytics.errors import RewardboardError
from analytics.loading import saved_settings
from analytics.settings.writing import as_toml, merged
from dashboard.server.served import served
from dashboard.text import escaping
from dashboard.ui import browser, live, page, url, view

LEAST_DECAY = 0.01
_OUTCOME, _FILE = "edits.outcome", "edits.file"


def pending() -> dict[str, Any]:
    """All unsaved edits. Raises RewardboardError if the address holds something else."""
    decay = url.get_number("decay")
    return merged(
        _written(), {} if decay is None else {"variants": {"decay": min(max(decay, LEAST_DECAY), 1)}}
    )


def put(fragment: Mapping[str, Any]) -> None:
    """Adds edits, as in `put({"grades": {"weights": {"harm": 1}}})`, from a callback.

    Tables merge key by key and lists are replaced. None takes back an unsaved edit. Edits that would make
    the settings invalid are refused, with the reason.
    """
    try:
        edits = merged(_written(), fragment)
        live.edited(edits)
    except RewardboardError as error:
        _report(f"That change was not made. {error}", "bad")
    else:
        url.put(settings=as_toml(edits) or None)


def number(typed: str) -> float | str | None:
    """A typed value to `put`. What is no number stays text, for the settings to refuse in their own words."""
    value = url.as_number(typed)
    return (typed.strip() or None) if value is None else value


def apply() -> None:
    """Lays the edits over the board for this drawing, and shows the bar."""
    if penalties := url.get("penalties"):  # the parameter's name when only penalties could be edited
        url.put(settings=url.get("settings") or penalties, penalties=None)
    with st.container(key="edits", gap="xsmall"):
        try:
            edits = pending()
            live.show(live.edited(edits))
            _bar(edits)
        except RewardboardError as error:
            with page.controls():
                page.note(f"The settings in this address are ignored. {error}", "warning")
                st.button("Discard", on_click=_discard)
        address, words, tone = st.session_state.get(_OUTCOME, (None, "", ""))
        if address == view.current().address:
            page.note(words, tone)
        else:
            st.session_state.pop(_OUTCOME, None)


def download_button(label: str, section: str | None = None) -> None:
    """For the whole file with the edits in it: that of `section`, while nothing has been edited.

    The server answers the click, since a value typed just before may not have been drawn yet.
    """

    def download() -> None:
        url.read_controls()
        try:
            edits = pending()
            text = saved_settings.edited_text(_chosen_file(edits or {section or "": {}}), edits)
            browser.download("rewardboard.toml", text)
        except RewardboardError as error:
            _report(str(error), "bad")

    st.button(label, icon=":material/download:", on_click=download)


def _written() -> dict[str, Any]:
    try:
        return tomllib.loads(url.get("settings") or "")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RewardboardError(f"They are not valid TOML: {error}.") from None


def _bar(edits: dict[str, Any]) -> None:
    files = served().live.settings_files(edits) if edits else []
    saved = [tomllib.loads(saved_settings.saved_text(file)) for file in files]
    if all(merged(document, edits) == document for document in saved):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        page.text(f"Every page uses unsaved settings: {', '.join(edits)}.")
        with st.popover("Show"):
            page.verbatim(as_toml(edits).strip())
        if len(files) > 1:
            st.selectbox(
                "File", files, format_func=escaping.one_line, key=_FILE, label_visibility="collapsed"
            )
        if served().may_save_settings:
            hint = escaping.markdown(f"Merges them into {_chosen_file(edits)}, keeping the rest of it.")
            st.button("Save settings", type="primary", help=hint, on_click=_save)
        download_button("Download")
        st.button("Discard", on_click=_discard)


def _chosen_file(edits: Mapping[str, Any]) -> Path:
    files, chosen = served().live.settings_files(edits), st.session_state.get(_FILE)
    return next((file for file in files if file == chosen), files[0])


def _save() -> None:
    url.read_controls()
    try:
        if not (edits := pending()):
            return
        served().live.save_settings(file := _chosen_file(edits), edits)
    except RewardboardError as error:
        _report(f"Nothing was saved. {error}", "bad")
    else:
        _discard()
        _report(f"Saved in {file}.", "good")


def _discard() -> None:
    url.put(**dict.fromkeys(view.EDIT_PARAMS))


def _report(words: str, tone: page.Tone) -> None:
    """Stays in the bar until the view changes."""
    st.session_state[_OUTCOME] = (view.current().address, words, tone)
