"""The board that this tab shows, and following it as the logs change."""

from __future__ import annotations

from concurrent.futures import wait
from typing import TYPE_CHECKING, cast

import streamlit as st

from dashboard.server.served import served
from dashboard.text import escaping

if TYPE_CHECKING:
    from analytics.board import Board

_POLL_SECONDS = 2
_QUIET_SECONDS = 0.4
_SHOWN = "live.board"


def board() -> Board:
    """The same board for the whole of one drawing of the page."""
    return cast("Board", st.session_state[_SHOWN])


def may_review() -> bool:
    """Whether visitors may write: always on loopback, and elsewhere only with --allow-remote-review."""
    return served().may_review


def load() -> None:
    st.session_state[_SHOWN] = None
    loading, place = served().refresh(), st.empty()
    while not wait([loading], timeout=_QUIET_SECONDS).done:
        label, fraction = served().progress or ("Looking for logs", 0.0)
        place.progress(min(max(fraction, 0.0), 1.0), escaping.markdown(label))
    place.empty()
    st.session_state[_SHOWN] = loading.result()


def follow() -> None:
    st.session_state["live.just_drawn"] = True
    with st.container(key="follow"):
        _rerun_on_change()


@st.fragment(run_every=_POLL_SECONDS)
def _rerun_on_change() -> None:
    # Without this, a log that grows faster than the page draws would keep it drawing for ever.
    if st.session_state.pop("live.just_drawn", False):
        return
    loading = served().refresh()
    if wait([loading], timeout=_POLL_SECONDS).done:
        # After a failure no board is shown, so the page is drawn once to explain it and once on recovery.
        is_news = (None if loading.exception() else loading.result()) is not st.session_state.get(_SHOWN)
    else:
        is_news = served().progress is not None
    if is_news:
        st.rerun()
