"""The Runs page: is this run better?"""

import streamlit as st

from analytics.signals.comparison import can_compare
from analytics.signals.run_pairs import default_pair
from analytics.signals.seeds import seed_groups
from dashboard import formatting as fmt
from dashboard.ui import live, page, url
from dashboard.views.runs.comparison import chosen_pair, show_comparison
from dashboard.views.runs.curves import show_curves
from dashboard.views.runs.seeds import show_seeds
from dashboard.views.runs.tables import show_metrics, show_runs

EXAMPLE = """
{"step": 100, "reward": 0.42, "loss": 1.31}
{"step": 200, "reward": 0.57, "loss": 1.12}
"""


def render() -> None:
    runs = live.board()._runs
    if not runs:
        needs = "a trainer's log, such as metrics.jsonl, progress.csv or a TensorBoard event file"
        page.empty("No training runs were found.", needs=needs, example=EXAMPLE)
        return
    first_line = st.empty()
    groups = seed_groups(runs)
    comparable = [run for run in runs if can_compare(run)]
    pair = chosen_pair(comparable, lambda: default_pair(comparable))
    about_seeds = bool(groups) and not (url.get("a") or url.get("b"))
    if pair and pair[0] is not pair[1] and not about_seeds and not _curves_lead():
        url.put(a=pair[0].name, b=pair[1].name)  # so that a new run does not change the subject
        comparing, curving = st.container(), st.container()
    else:
        if len(runs) > 1:
            url.put(top="curves")
        curving, comparing = st.container(), st.container()

    with comparing:
        answer = show_comparison(comparable, *pair) if pair else None
    page.answer(
        answer or f"{fmt.count(len(runs), 'run')} with metrics, and no reward to compare.", first_line
    )
    with curving:
        drawn = show_curves(runs, groups, pair[1] if pair else runs[-1])
        if (about_groups := show_seeds(drawn)) and about_seeds:
            page.answer(about_groups, first_line)
        show_runs(runs, groups, drawn)
    show_metrics(drawn)


def _curves_lead() -> bool:
    """A link to a curve opens on the curves, and the order then stays as it is."""
    linked = (url.get("metric") or url.get("run")) and not (url.get("a") or url.get("b"))
    return bool(linked) or url.get("top") == "curves"
