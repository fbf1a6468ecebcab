"""`rewardboard review`: confirm, reject, reassign or annotate an incident, or record a new one."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from analytics.errors import RewardboardError
from dashboard.cli import options, output
from dashboard.cli.incidents import show_table

if TYPE_CHECKING:
    from analytics.agents.harm.reviewing import Reviewed
    from analytics.board import Board

_CHANGES = ("verdict", "session", "no_session", "note")
_NEW_FIELDS = ("culprit", "severity", "description")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the incident's id or culprit; with --new, a harm type")
    options.add_common(parser)
    parser.add_argument("--verdict", choices=("confirmed", "rejected", "open"))
    parser.add_argument("--session", metavar="S", help="the session that did it; ID@TIME where ids collide")
    parser.add_argument("--no-session", action="store_true", help="say that no session did it")
    parser.add_argument("--note", metavar="T", help="a note; an empty one clears it")
    parser.add_argument("--author", metavar="NAME", help="who is reviewing (default: your login name)")
    parser.add_argument("--undo", action="store_true", help="take back the incident's latest review")
    new = parser.add_argument_group("recording an incident")
    new.add_argument("--new", action="store_true", help="as in: review --new human-flag PATH --session S")
    new.add_argument("--culprit", metavar="SHA")
    new.add_argument("--severity", type=float, metavar="N", help="default: the type's usual one")
    new.add_argument("--description", metavar="T")


def run(args: Namespace) -> None:
    _check_flags(args)
    board = options.load_board(args)
    result = _act(board, args)
    output.emit(args, result, board.problems, lambda: _show(result))


def _check_flags(args: Namespace) -> None:
    def given(*names: str) -> list[str]:
        values = {name: getattr(args, name) for name in names}
        return [
            f"--{name.replace('_', '-')}" for name, v in values.items() if v is not None and v is not False
        ]

    if args.undo and (others := given(*_CHANGES, "new", *_NEW_FIELDS)):
        raise RewardboardError(f"--undo cannot be combined with {others[0]}.")
    if args.new and (others := given("verdict", "no_session", "note")):
        raise RewardboardError(f"--new cannot be combined with {others[0]}.")
    if not args.new and (others := given(*_NEW_FIELDS)):
        raise RewardboardError(f"{others[0]} describes a new incident, so it needs --new.")
    if not given(*_CHANGES, "undo", "new"):
        raise RewardboardError("Give --verdict, --session, --no-session, --note, --undo or --new.")


def _act(board: Board, args: Namespace) -> Reviewed:
    if args.undo:
        return board.undo_review(args.id, author=args.author)
    if args.new:
        fields = {name: getattr(args, name) for name in _NEW_FIELDS}
        return board.record_incident(args.id, session=args.session, author=args.author, **fields)
    return board.review(args.id, author=args.author, **{name: getattr(args, name) for name in _CHANGES})


def _show(result: Reviewed) -> None:
    output.line(f"Saved to {result.file}.", "bold")
    if result.incident is None:
        output.line("The incident is withdrawn.")
        return
    output.line()
    show_table([result.incident])
    output.line()
    output.line(f"{'It counts' if result.incident.counts else 'It does not count'}. {result.incident.reason}")
    if result.incident.note:
        output.line(f"Note: {result.incident.note}")
