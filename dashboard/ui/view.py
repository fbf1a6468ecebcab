"""The view: which page a tab shows, and with which parameters. It has one owner, the `View` here.

The address bar and the controls keep no copy that counts. They report what the user does (`assets/view.js`
reports Back and links, `url` reports controls) and are then drawn from the view, so a slow answer or a
redrawing for new data cannot bring back an older choice.

To write a page, add a `Route` and a `render()` that is a function of the view and the board:

- Take data from `live.board()`, which has the unsaved settings laid over it.
- Draw choices with `url.select`, `url.number` and the like, and read others with `url.get`. Never use
  `st.query_params`. Bind any other widget with `url.bound`. `st.session_state` is for drafts alone.
- Change the view with `url.put` or `routes.go`. In a callback, all that is put makes one entry in the
  history. While the page is drawn, `url.put` amends the present entry: use that to pin a default that new
  data could change.
- Say with `url.unknown` that the address names something that is not there.
- Name the parameters that follow the user through the sidebar in the route's `filters`.
- Propose settings with `edits.put`. Every page follows, and the frame offers to save them.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import parse_qs, urlencode, urlsplit

import streamlit as st

Params = dict[str, list[str]]

# Unsaved settings, which every link keeps.
EDIT_PARAMS = ("settings", "decay")
_KEY = "view"


@dataclass
class Control:
    """A widget, the value that it was last seen to hold, and what to do with a new one."""

    key: str
    value: Any
    on_change: Callable[[Any], object]
    labels: Mapping[str, str] = field(default_factory=dict)  # of its options, as last drawn


@dataclass
class View:
    path: str = "/"
    params: Params = field(default_factory=dict)
    # The addresses left since the user last went Back or Forward, each an entry of the browser's history.
    earlier: list[str] = field(default_factory=list)
    is_new_action: bool = False
    is_drawing: bool = False
    controls: dict[str, Control] = field(default_factory=dict)
    widgets_made: int = 0
    # For the sidebar's links: the parameters last seen on each page, the latest last.
    last_seen: dict[str, Params] = field(default_factory=dict)

    @property
    def address(self) -> str:
        return address_of(self.path, self.params)

    def put(self, changes: Mapping[str, object]) -> None:
        """
        >>> view = View("/runs", is_new_action=True)
        >>> view.put({"run": ["a", "b"]}), view.put({"x": 1, "find": None})
        (None, None)
        >>> view.earlier, view.address
        (['/runs'], '/runs?run=a&run=b&x=1')
        """
        params = {name: texts for name, texts in (self.params | as_params(changes)).items() if texts}
        if params != self.params:
            if self.is_new_action:
                self.earlier.append(self.address)
            self.params, self.is_new_action = params, False

    def go(self, address: str) -> None:
        """Follows a link."""
        left, edits = self.address, {name: self.params[name] for name in EDIT_PARAMS if name in self.params}
        self._open(address)
        self.params |= {name: texts for name, texts in edits.items() if name not in self.params}
        if self.address != left:
            self.earlier.append(left)

    def return_to(self, address: str) -> None:
        """Follows the browser, which has moved through its history."""
        self._open(address)
        self.earlier = []

    def _open(self, address: str) -> None:
        parts = urlsplit(address)
        self.last_seen.pop(self.path, None)
        self.last_seen[self.path] = self.params
        if parts.path != self.path:
            self.controls = {}
        self.path, self.params = parts.path, parse_qs(parts.query, keep_blank_values=True)
        self.is_new_action = False


def current() -> View:
    return cast(View, st.session_state.setdefault(_KEY, View()))


@contextmanager
def drawing() -> Iterator[None]:
    """What a page puts amends the present entry of the history. What comes after it is the user's doing."""
    view = current()
    view.is_drawing, view.is_new_action = True, False
    try:
        yield
    finally:
        view.is_drawing, view.is_new_action = False, True


def as_params(values: Mapping[str, object]) -> Params:
    """A list repeats a parameter, and None leaves it out."""
    return {
        name: [
            str(item) for item in (value if isinstance(value, list | tuple) else [value]) if item is not None
        ]
        for name, value in values.items()
    }


def address_of(path: str, params: Params) -> str:
    query = urlencode(params, doseq=True, errors="replace")
    return f"{path}?{query}" if query else path
