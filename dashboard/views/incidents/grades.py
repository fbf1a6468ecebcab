"""The sessions whose grades incidents have lowered, under weights that can be tried out."""

from collections.abc import Mapping

from analytics.agents.workspace import Workspace
from analytics.settings import DIMENSIONS
from dashboard.ui import page, url
from dashboard.ui.columns import Column
from dashboard.ui.table import table
from dashboard.views.incidents.detail import session_link


def chosen_weights(workspace: Workspace) -> Mapping[str, float]:
    weights = {name: workspace.grades.weights.get(name, 0.0) for name in DIMENSIONS}
    asked = {name: url.get_number(f"{name}_weight") for name in DIMENSIONS}
    return weights | {
        name: min(max(weight, 0.0), 1e6) for name, weight in asked.items() if weight is not None
    }


def show(workspace: Workspace, weights: Mapping[str, float]) -> None:
    harm, sessions = workspace.harm, workspace.sessions.sessions
    positions = {each.position for each in harm.incidents if each.counts and each.position is not None}
    if not positions:
        return
    page.section(
        "Grades that fell",
        f"A harm grade of 1 is clean. Of the {len(sessions) - len(positions):,} other sessions, "
        f"{int(harm.grades.provisional.sum()):,} are clean only provisionally, "
        "being within a week of the newest data.",
    )
    _weight_controls(workspace, weights)
    grades = harm.grades.reweighted(weights)
    table(
        sorted(positions, key=lambda place: (grades.harm[place], place)),
        [
            Column(
                "Session", lambda place: sessions[place].id, link=lambda place: session_link(workspace, place)
            ),
            Column("Category", lambda place: sessions[place].category),
            Column("Incidents", lambda place: [each.id for each in harm.of_session(place) if each.counts]),
            *(
                Column(name.capitalize(), grades.dimension(name).item, digits=2)
                for name in (*DIMENSIONS, "combined")
            ),
        ],
        key="grades",
        page_size=8,
    )


def _weight_controls(workspace: Workspace, weights: Mapping[str, float]) -> None:
    in_force = {name: workspace.grades.weights.get(name, 0.0) for name in DIMENSIONS}
    with page.controls():
        for name in DIMENSIONS:
            label = f"Weight of {name}"
            url.number(
                label, f"{name}_weight", default=in_force[name], low=0.0, high=1e6, step=0.05, width=170
            )
    if weights != in_force:
        listed = ", ".join(f"{name} = {weight:g}" for name, weight in weights.items())
        page.caption("These weights apply on this page only. To keep them, add this to rewardboard.toml:")
        page.verbatim(f"[grades]\nweights = {{ {listed} }}")
