"""What surrounds every page: the style sheet, the logo and the heading."""

import streamlit as st

from dashboard.server.served import served
from dashboard.server.web import PLOTLY_URL
from dashboard.ui.components import ASSETS, asset, mount
from dashboard.ui.routes import DESTINATION, Route

ICON = str(ASSETS / "icon.svg")
SIDEBAR_WIDTH = 200


def decorate() -> None:
    st.html(f"<style>{asset('page.css')}</style>")
    st.logo(asset("icon.svg"))
    destination = st.session_state.pop(DESTINATION, None)
    mount("frame", key="frame", data={"plotly": PLOTLY_URL, "destination": destination})


def heading(route: Route) -> None:
    mark = f'<span class="rb-demo">{served().mark}</span>' if served().mark else ""
    st.html(f'<div class="rb-heading"><h1>{route.title}</h1><span>{route.question}</span>{mark}</div>')
