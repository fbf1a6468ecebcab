"""Mounts the small browser-side parts in `assets/`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

ASSETS = Path(__file__).with_name("assets")


@cache
def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def mount(name: str, *, key: str, data: Any, on_event: Callable[[Any], object] | None = None) -> None:
    """Runs `assets/<name>.js` on `data`. What it sends back reaches `on_event` before the page reruns."""
    key = key.replace("_", "-")  # Streamlit reserves double underscores

    def deliver() -> None:
        event = st.session_state[key].get("event")
        if on_event and event is not None:
            on_event(event)

    component(name)(key=key, data=data, on_event_change=deliver)


def component(name: str) -> Callable[..., object]:
    script = asset("shared.js") + asset(f"{name}.js")
    return st.components.v2.component(f"rewardboard_{name}", js=script, isolate_styles=False)
