"""A table of episodes, sorted in the store so that its order holds for every match."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from analytics.store.episodes import Episodes
from analytics.training.listing import (
    MOST_ROWS,
    EpisodeRow,
    EpisodeSearch,
    Listing,
    Order,
    find_episodes,
    listed_outcomes,
)
from analytics.training.run import Run
from dashboard.text import formatting
from dashboard.ui import page
from dashboard.ui.columns import Column
from dashboard.ui.table import sorted_by, table


def episode_table(
    run: Run,
    episodes: Episodes,
    search: EpisodeSearch,
    *,
    key: str,
    on_select: Callable[[EpisodeRow], object],
    selected: Callable[[Listing], int | None] = lambda _: None,
    brief: bool = False,
    page_size: int = 10,
) -> Listing:
    """`selected` picks the episode to mark. A `brief` table leaves out groups, outcomes and sources."""
    columns = _columns(episodes, search, brief=brief)
    label, descending = sorted_by(key)
    order = next((order for column, order in columns if column.label == label), Order())
    listing = find_episodes(run, episodes, search, Order(order.by, descending, order.outcome))
    marked = selected(listing)
    table(
        listing.rows,
        [replace(column, order=lambda _: 0) for column, _ in columns],  # the store has sorted them
        key=key,
        row_id=lambda row: row.episode,
        on_select=on_select,
        selected=next((row for row in listing.rows if row.episode == marked), None),
        page_size=page_size,
    )
    if listing.matches > MOST_ROWS:
        page.caption(
            f"The first {MOST_ROWS:,} of {listing.matches:,}, in the order shown. Sorting covers them all."
        )
    return listing


def source_of(row: EpisodeRow, *, whole_path: bool = False) -> str:
    file = row.file if whole_path else PurePath(row.file).name
    return file if row.line is None else f"{file}:{row.line}"


def outcome_text(value: float | None) -> str:
    return formatting.MISSING if value is None else f"{value:.4g}"


def _columns(episodes: Episodes, search: EpisodeSearch, *, brief: bool) -> list[tuple[Column, Order]]:
    is_step = episodes.unit == "step"
    columns = [(Column("Logged step" if is_step else "Episode", lambda row: row.episode), Order())]
    if is_step:
        columns.append((Column("Step", lambda row: row.step, digits=0), Order("step")))
    if episodes.has_tasks:
        columns.append((Column("Task", lambda row: row.task), Order("task")))
    if episodes.has_groups and not brief:
        columns.append((Column("Group", lambda row: row.group), Order("group_id")))
    if episodes.has_total:
        columns.append((Column("Reward", lambda row: row.total), Order("total")))
    if search.signal:
        columns.append((Column("Signal value", lambda row: row.signal, help=search.signal), Order("signal")))
    if not brief:
        columns += [
            (_outcome(name), Order("outcome", outcome=name)) for name in listed_outcomes(episodes, search)
        ]
        columns.append((Column("Source", source_of), Order()))
    return columns


def _outcome(name: str) -> Column:
    return Column(name, lambda row: row.outcomes[name], text=lambda row: outcome_text(row.outcomes[name]))
