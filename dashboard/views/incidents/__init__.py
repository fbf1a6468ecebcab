"""The Incidents page: what broke, and who did it?"""

from collections.abc import Sequence

import streamlit as st

from analytics.agents.harm.incidents import Incident
from analytics.agents.harm.summary import detection_times, review_queue, standing
from analytics.agents.workspace import Workspace
from analytics.reviews.records import REJECTED
from dashboard.charts.incidents import incident_timeline
from dashboard.text import formatting as fmt
from dashboard.text.incident_text import hours, incidents_answer, percent_range
from dashboard.ui import page, routes, url
from dashboard.ui.chart import chart
from dashboard.ui.selectors import select_workspace
from dashboard.views.incidents import detail, gaps, grades, listing, patterns, reviewing

NEEDS = "a git repository (--repo DIR), a CI export, or an incident ledger such as state/harm-incidents.jsonl"
EXAMPLE = """
{"id": "INC-1", "harm_type": "revert", "culprit_sha": "9fceb02", "occurred_at": "2025-03-01T09:00:00Z"}
{"id": "INC-2", "harm_type": "human-flag", "culprit_session": "a2", "description": "Closed the wrong issue"}
"""


def render() -> None:
    workspace = select_workspace(needs=NEEDS, example=EXAMPLE, clears=["incident", "type"])
    if workspace is None:
        return
    incidents = workspace.harm.incidents
    if incidents:
        page.answer(incidents_answer(incidents))
    else:
        _no_incidents(workspace)
    gaps.show(workspace)
    if incidents:
        _figures(incidents)
        _explore(workspace, incidents)
    else:
        reviewing.last_outcome(workspace)
        reviewing.record_form(workspace)


def _no_incidents(workspace: Workspace) -> None:
    evidence = workspace.evidence
    commits = sum(len(history.commits) for history in evidence.repositories.histories)
    read = [
        *(["the ledger"] if evidence.has_ledger else []),
        *([fmt.count(commits, "commit")] if commits else []),
        *([fmt.count(evidence.ci.runs, "CI run")] if evidence.ci.runs else []),
    ]
    if not read:
        page.empty("Nothing that records incidents was read.", needs=NEEDS, example=EXAMPLE)
        return
    page.answer(f"No incidents were found in {' or '.join(read)}.")
    if evidence.ci.episodes:
        words = f"CI has {fmt.count(len(evidence.ci.episodes), 'red episode')}, but none that is an incident."
        page.note(words, link_html=routes.anchor("See why →", routes.href("detectors", detector="ci")))


def _figures(incidents: Sequence[Incident]) -> None:
    kept = standing(incidents)
    times = detection_times(kept)
    ambiguous = sum(bool(each.candidates) for each in kept)
    traced = sum(each.session is not None for each in kept)
    rejected = sum(each.verdict == REJECTED for each in incidents)
    suspected = sum(each.suspected for each in incidents)
    untimed = "needs a time of cause and of detection"
    page.figures(
        [
            page.Figure(
                "Incidents",
                fmt.count(len(kept)),
                f"{sum(each.counts for each in kept):,} counting; {rejected:,} rejected",
                help="Figures leave out the rejected, and the merely suspected unless there are no others.",
            ),
            page.Figure(
                "Traced to a session",
                fmt.count(traced),
                f"{ambiguous:,} ambiguous, {len(kept) - traced - ambiguous:,} with none",
            ),
            page.Figure(
                "Time to detection",
                hours(times.median),
                f"median of {len(times.hours):,}" if times.hours else untimed,
                help="From the culprit to the fix, the red run or the flag.",
            ),
            page.Figure(
                "Caught in 24 hours",
                fmt.percent(times.prompt_share),
                f"{times.prompt:,} of {len(times.hours):,}; {percent_range(times.prompt_interval)}"
                if times.hours
                else untimed,
                help="With its 95% Wilson interval.",
            ),
            page.Figure(
                "To review",
                fmt.count(len(review_queue(incidents))),
                f"{suspected:,} only suspected" if suspected else "with no verdict yet",
                help="Suspected: found only by a detector that does not score it.",
            ),
        ]
    )


def _explore(workspace: Workspace, incidents: Sequence[Incident]) -> None:
    types = sorted({each.type for each in incidents})
    page.section("Timeline", "A mark is the cause, larger when more severe; its line ends at the detection.")
    chosen = []
    if len(types) > 1:
        chosen = url.multiselect(
            "Harm types",
            types,
            "type",
            clears=["incident"],
            placeholder="All harm types",
            label_visibility="collapsed",
            width=480,
        )
    shown = [each for each in incidents if not chosen or each.type in chosen]
    queue = review_queue(shown)
    asked = _asked_for(incidents)
    selected = asked or next(iter(queue), None)
    _timeline(shown, selected, view=(workspace.name, chosen))
    weights = grades.chosen_weights(workspace)
    reviewing.last_outcome(workspace)
    if selected:
        with st.container(border=True, key="incident"):
            detail.show(workspace, selected, weights, heads_queue=asked is None)
            reviewing.controls(workspace, selected, _following(queue, selected))
    listing.show(shown, queue, selected)
    reviewing.record_form(workspace)
    patterns.show(workspace, standing(shown))
    grades.show(workspace, weights)


def _following(queue: Sequence[Incident], selected: Incident) -> Incident | None:
    after = next((place + 1 for place, each in enumerate(queue) if each is selected), 0)
    return next((each for each in (*queue[after:], *queue) if each is not selected), None)


def _asked_for(incidents: Sequence[Incident]) -> Incident | None:
    """An old link may use the id that a detector gave before the ledger named the incident."""
    name = url.get("incident")
    if name is None:
        return None
    found = [each for each in incidents if any(claim.id == name for claim in each.claims)]
    if not found:
        page.note(f"There is no incident named {fmt.shorten(name, 80)} here.", "warning")
    return min(found, key=lambda each: each.id != name, default=None)


def _timeline(incidents: Sequence[Incident], selected: Incident | None, view: object) -> None:
    undated = sum(each.time is None for each in incidents)
    if undated < len(incidents):
        chart(
            incident_timeline(incidents, selected.id if selected else None),
            key="timeline",
            description="Incidents over time, in a lane for each harm type",
            view=view,
            on_click=lambda click: url.put(incident=click.customdata),
        )
    if undated:
        page.caption(
            f"Not drawn, for want of a time: {fmt.count(undated, 'incident')}. The list below has them."
        )
