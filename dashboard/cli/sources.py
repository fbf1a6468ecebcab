"""`rewardboard sources`: the files that were read, and those that were not."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from dashboard.cli import options, output
from dashboard.text.source_text import path_shortener

if TYPE_CHECKING:
    from analytics.loading.sources import Sources


def add_arguments(parser: ArgumentParser) -> None:
    options.add_common(parser)


def run(args: Namespace) -> None:
    board = options.load_board(args)
    result = board.sources()
    output.emit(args, result, board.problems, lambda: _show(result))


def _show(result: Sources) -> None:
    short = path_shortener(source.file for source in result.sources)
    output.table(
        ["File", "Format", "Run or workspace", "Rows", "Skipped", "Used", "Note"],
        [
            (
                short(each.file),
                each.format,
                each.run or each.workspace,
                each.rows,
                each.skipped,
                each.used,
                each.note or "",
            )
            for each in result.sources
        ],
    )
