"""The choices that the three bandit pages share, and carry along in their links to each other."""

from dataclasses import dataclass

import streamlit as st

from analytics.agents.bandit.analyses import rewards_of
from analytics.agents.bandit.penalty_edits import with_edits
from analytics.agents.bandit.rewards import Rewards
from analytics.agents.bandit.selection import SessionFilter
from analytics.agents.workspace import Workspace
from analytics.errors import RewardboardError
from analytics.settings import PenaltyFamily
from dashboard.ui import page, routes, url
from dashboard.ui.selectors import SESSIONS_EXAMPLE, SESSIONS_FILE

_CARRIED = ("workspace", "last", "since", "until", "model", "decay", "penalties")


@dataclass(frozen=True)
class Scope:
    workspace: Workspace
    where: SessionFilter
    families: tuple[PenaltyFamily, ...]

    @property
    def rewards(self) -> Rewards:
        return rewards_of(self.workspace, self.families)

    @property
    def edited(self) -> bool:
        return self.families != self.workspace.settings.penalties


def carried(**params: object) -> dict[str, object]:
    return {**{name: url.get(name) for name in _CARRIED}, **params}


def href(route: str, **params: object) -> str:
    return routes.href(route, **carried(**params))


def go_to_sessions(arm: str | None, **params: object) -> None:
    if arm:
        routes.go("sessions", **carried(arm=arm, **params))


def no_sessions(workspace: Workspace) -> None:
    page.empty(workspace.rewards.why_empty(), needs=SESSIONS_FILE, example=SESSIONS_EXAMPLE)
    page.problems(workspace.sessions.problems)


def scope_controls(workspace: Workspace) -> Scope:
    """Draws the filters that this log can use."""
    return Scope(workspace, _filter(workspace), _families(workspace))


def folded_controls(workspace: Workspace) -> Scope:
    """The same filters behind one button, for a page that has controls of its own."""
    is_filtered = any(url.get(name) for name in ("last", "since", "until", "model"))
    with st.popover("Filtered" if is_filtered else "Filter", icon=":material/filter_list:"):
        where = _filter(workspace)
    return Scope(workspace, where, _families(workspace))


def keep_edits(workspace: Workspace, edits: str | None) -> None:
    """Edited penalties follow the user from page to page until they are undone."""
    st.session_state[f"penalties.{workspace.name}"] = edits
    url.put(penalties=edits)


def decay_control(workspace: Workspace) -> float:
    explanation = (
        "How much of each belief survives a session. 0.99 remembers about the last 100; 1 forgets nothing."
    )
    default = workspace.settings.decay or 1.0
    return float(url.number("Decay", "decay", default=default, low=0.01, high=1, help=explanation, width=130))


def edited_note(scope: Scope) -> None:
    if scope.edited:
        link = routes.anchor("Change or download them →", href("variants"))
        page.note("These figures use edited penalties.", link_html=link)


def _filter(workspace: Workspace) -> SessionFilter:
    models, has_times = workspace.memo("session filters", lambda: _filterable(workspace))
    last = url.number("Last sessions", "last", low=1, whole=True, placeholder="All", width=140)
    since, until = (url.day("From", "since"), url.day("To", "until")) if has_times else (None, None)
    model = None
    if len(models) > 1:
        model = url.select("Model", models, "model", optional=True, placeholder="All", width=170)
    return SessionFilter(last, since, until, model)


def _filterable(workspace: Workspace) -> tuple[list[str], bool]:
    sessions = workspace.sessions.sessions
    return sorted({each.model for each in sessions if each.model}), any(each.time for each in sessions)


def _families(workspace: Workspace) -> tuple[PenaltyFamily, ...]:
    edits = url.get("penalties") or st.session_state.get(f"penalties.{workspace.name}")
    try:
        families = with_edits(workspace.settings, edits or "")
    except RewardboardError as error:
        page.note(f"The penalties in this address are ignored. {error}", "warning")
        return workspace.settings.penalties
    keep_edits(workspace, edits)
    return families
