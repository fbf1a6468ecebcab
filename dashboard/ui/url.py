"""Filters and selections, kept in the page's address so that any view can be shared or reloaded.

Each control reads its parameter, writes it when the user changes it, and ignores a value that makes no
sense. `clears` names parameters that a change makes stale.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from dashboard.text import escaping


def get(param: str) -> str | None:
    return st.query_params.get(param) or None


def get_all(param: str) -> list[str]:
    return [value for value in st.query_params.get_all(param) if value]


def get_number(param: str) -> float | None:
    try:
        value = float(get(param) or "")
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def put(**params: object) -> None:
    """Sets parameters; None removes one and a list repeats it."""
    changed: dict[str, Any] = {}
    for param, value in params.items():
        texts = [str(item) for item in (value if isinstance(value, list) else [value]) if item is not None]
        if not texts:
            st.query_params.pop(param, None)
        elif texts != st.query_params.get_all(param):
            changed[param] = texts
    if changed:
        st.query_params.update(changed)


def select(
    label: str,
    options: Sequence[str],
    param: str,
    *,
    default: str | None = None,
    optional: bool = False,
    show: Callable[[str], str] = str,
    clears: Sequence[str] = (),
    **widget: Any,
) -> Any:
    """One of `options`: the first unless there is a `default`. An `optional` choice may be None."""
    if default is None and options and not optional:
        default = options[0]
    value = get(param) if get(param) in options else default
    return st.selectbox(
        label,
        options,
        index=None if optional else 0,
        format_func=lambda option: escaping.one_line(show(option)),
        **_bound(param, value, None, clears) | widget,
    )


def choose(
    label: str,
    options: Sequence[str],
    param: str,
    *,
    default: str | None = None,
    show: Callable[[str], str] = str,
    clears: Sequence[str] = (),
    **widget: Any,
) -> str:
    """One of a few options, all in view as buttons."""
    default = default or options[0]
    value = get(param) if get(param) in options else default
    chosen = st.segmented_control(
        label,
        options,
        required=True,
        format_func=lambda option: escaping.markdown(show(option)),
        **_bound(param, value, default, clears) | widget,
    )
    return str(chosen or default)


def multiselect(
    label: str,
    options: Sequence[str],
    param: str,
    *,
    default: Sequence[str] = (),
    clears: Sequence[str] = (),
    **widget: Any,
) -> list[str]:
    asked, known = st.query_params.get_all(param), set(options)
    value = [option for option in dict.fromkeys(asked) if option in known] if asked else list(default)
    bound = _bound(param, value, list(default), clears)
    return st.multiselect(label, options, format_func=escaping.one_line, **bound | widget)


def text(label: str, param: str, *, clears: Sequence[str] = (), **widget: Any) -> str:
    return st.text_input(label, **_bound(param, get(param) or "", "", clears) | widget) or ""


def toggle(
    label: str, param: str, *, default: bool = False, clears: Sequence[str] = (), **widget: Any
) -> bool:
    value = {"true": True, "false": False}.get((get(param) or "").lower(), default)
    return st.toggle(label, **_bound(param, value, default, clears) | widget)


def number(
    label: str,
    param: str,
    *,
    default: float | None = None,
    low: float | None = None,
    high: float | None = None,
    whole: bool = False,
    clears: Sequence[str] = (),
    **widget: Any,
) -> Any:
    """A number, or None while the box is empty and there is no default."""
    value = _within(get_number(param), low, high, default)
    kind = int if whole else float
    value, low, high = (None if item is None else kind(item) for item in (value, low, high))
    looks = {"step": 1} if whole else {"format": "%g", "step": 0.01}
    chosen = st.number_input(label, low, high, None, **looks | _bound(param, value, default, clears) | widget)
    return default if chosen is None else chosen


def _within(value: float | None, low: float | None, high: float | None, default: Any) -> Any:
    if value is None:
        return default
    largest = 2**53 - 1  # what a browser can hold exactly
    return min(max(value, -largest if low is None else low), largest if high is None else high)


def _bound(param: str, value: Any, default: Any, clears: Sequence[str]) -> dict[str, Any]:
    """Widget arguments that make the address the one source of the widget's value."""
    key = f"url.{param}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def write() -> None:
        chosen = st.session_state[key]
        # An empty parameter tells "nothing chosen" from "the default choice".
        put(**dict.fromkeys(clears), **{param: None if chosen == default else "" if chosen == [] else chosen})

    return {"key": key, "on_change": write}
