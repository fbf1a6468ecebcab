"""The board that this tab shows, and following it as the logs change."""

from __future__ import annotations

from concurrent.futures import wait
from typing import TYPE_CHECKING, cast

import streamlit as st

from dashboard.server.served import served
from dashboard.text import escaping

if TYPE_CHECKING:
    from analytics.board import Board

_QUIET_SECONDS = 0.4
_SHOWN, _VERSION = "live.board", "live.version"


def board() -> Board:
    """The same board for the whole of one drawing of the page."""
    return cast("Board", st.session_state[_SHOWN])


def may_review() -> bool:
    """Whether visitors may write: always on loopback, and elsewhere only with --allow-remote-review."""
    return served().may_review


def version() -> str:
    """Of the logs as drawn. The browser asks for a new drawing when the server's version differs."""
    return str(st.session_state.get(_VERSION, "none"))


def load() -> None:
    loading, place = served().refresh(), st.empty()
    while not wait([loading], timeout=_QUIET_SECONDS).done:
        label, fraction = served().progress or ("Looking for logs", 0.0)
        place.progress(min(max(fraction, 0.0), 1.0), escaping.markdown(label))
    place.empty()
    st.session_state[_VERSION] = loading.version
    st.session_state[_SHOWN] = loading.result()
