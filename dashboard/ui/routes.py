"""The pages, and links between them."""

from dataclasses import dataclass
from urllib.parse import urlencode

import streamlit as st

from dashboard.text import escaping


@dataclass(frozen=True)
class Route:
    """A page, drawn by `render()` in the module of `dashboard.views` that has its name."""

    name: str
    section: str
    icon: str
    question: str

    @property
    def title(self) -> str:
        return self.name.capitalize()

    def page(self) -> st.Page:
        # The app draws the view itself, inside its guard; Streamlit's page only holds the address.
        return st.Page(
            lambda: None,
            title=self.title,
            icon=f":material/{self.icon}:",
            url_path=self.name,
            default=self.name == "overview",
        )


ROUTES = (
    Route("overview", "", "dashboard", "What needs my attention?"),
    Route("signals", "Training", "sensors", "What fires, and what teaches?"),
    Route("runs", "Training", "show_chart", "Is this run better?"),
    Route("episodes", "Training", "list_alt", "Why did this episode score that?"),
    Route("variants", "Bandit", "tune", "Which reward should the bandit learn from?"),
    Route("counterfactual", "Bandit", "alt_route", "Would it pick differently, and better?"),
    Route("sessions", "Bandit", "history", "Why did this session score that?"),
    Route("incidents", "Safety", "report", "What broke, and who did it?"),
    Route("detectors", "Safety", "radar", "Can I trust the detectors?"),
    Route("lessons", "Safety", "school", "Which lessons earn their place?"),
    Route("data", "Input", "folder_open", "What was read, and what was not?"),
)
DESTINATION = "routes.destination"
_BY_NAME = {route.name: route for route in ROUTES}


def href(route: str, /, **params: object) -> str:
    """
    >>> href("signals", run="a b", signal=None)
    '/signals?run=a+b'
    """
    path = "/" if route == "overview" else f"/{_BY_NAME[route].name}"
    given = {name: value for name, value in params.items() if value is not None}
    query = urlencode(given, doseq=True, errors="replace")
    return f"{path}?{query}" if query else path


def anchor(label: str, address: str) -> str:
    """The HTML of a link to an address from `href`."""
    return f'<a class="rb-link" href="{escaping.html(address)}">{escaping.html(label)}</a>'


def link(label: str, route: str, /, **params: object) -> None:
    st.html(anchor(f"{label} →", href(route, **params)), width="content")


def go(route: str, /, **params: object) -> None:
    """Leaves for another page, as after a click on a chart."""
    # The browser makes the move, because st.switch_page spoils the address that Back returns to.
    st.session_state[DESTINATION] = href(route, **params)
    st.rerun()
