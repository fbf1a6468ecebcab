"""The Streamlit script: navigation, the frame around every page, and the guard against tracebacks."""

from importlib import import_module

import streamlit as st

from dashboard.text import escaping
from dashboard.text.failures import explain
from dashboard.ui import frame, live
from dashboard.ui.routes import ROUTES, Route


def main() -> None:
    st.set_page_config(layout="wide", page_icon=frame.ICON, initial_sidebar_state=frame.SIDEBAR_WIDTH)
    sections: dict[str, list[st.Page]] = {}
    for route in ROUTES:
        sections.setdefault(route.section, []).append(route.page())
    chosen = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{chosen.title} · rewardboard")
    chosen.run()
    _show(next(route for route in ROUTES if route.title == chosen.title))


def _show(route: Route) -> None:
    frame.decorate()
    try:
        frame.heading(route)
        live.load()
        import_module(f"dashboard.views.{route.name}").render()
    except Exception as error:
        with st.container(key="failure"):
            st.error(escaping.markdown(explain(error)), icon=":material/error:")
    live.follow()


main()
