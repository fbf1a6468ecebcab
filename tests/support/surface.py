"""All that a program can rely on, as a set of lines. Run it under a release to record that release's.

python tests/support/surface.py DEMO_FOLDER > tests/releases/<version>/surface.txt
"""

import dataclasses
import inspect
import io
import json
import re
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress

import rewardboard
from analytics.findings.rules import RULES
from dashboard.cli.main import COMMANDS, main
from dashboard.ui.routes import ROUTES

# Objects whose keys are data, such as arms, not names of ours.
_KEYED_BY_DATA = {"draws", "pick_share", "parts", "outcomes"}


def printed(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()), suppress(SystemExit):
        main(list(map(str, arguments)))
    return out.getvalue()


def python_names():
    members = {name: getattr(rewardboard, name) for name in rewardboard.__all__}
    members |= {
        f"Board.{name}": each for name, each in inspect.getmembers(rewardboard.Board) if name[0] != "_"
    }
    for name, member in members.items():
        yield f"python {name}"
        if dataclasses.is_dataclass(member):
            public = (each.name for each in dataclasses.fields(member) if not each.metadata.get("internal"))
            yield from (f"python {name}.{field}" for field in public)
        elif inspect.isfunction(member):
            for at, parameter in enumerate(inspect.signature(member).parameters.values()):
                place = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else f"at {at}"
                default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
                yield f"python {name}({parameter.name}{default}) {place}"


def flags():
    for command in COMMANDS:
        yield f"command {command}"
        yield from (
            f"command {command} {flag}"
            for flag in re.findall(r"^  (--[\w-]+)", printed(command, "--help"), re.M)
        )


def key_paths(value, path):
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, f"{path}[]")
    elif isinstance(value, dict) and path.rpartition(".")[2] not in _KEYED_BY_DATA:
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from key_paths(item, f"{path}.{key}")


def json_keys(demo):
    plain = (
        "check",
        "sources",
        "signals",
        "runs",
        "variants",
        "sessions",
        "next",
        "incidents",
        "ci",
        "detectors",
    )
    calls = {command: (command, demo) for command in (*plain, "lessons")}
    calls["simulate"] = ("simulate", demo, "--replicates", 10)
    calls["runs --curve"] = ("runs", demo, "--curve", "reward")
    calls["compare"] = ("compare", f"{demo}/runs/v1-healthy", f"{demo}/runs/v3-reward-hack")
    calls["sql"] = ("sql", "SELECT 1", demo)
    for name, arguments in calls.items():
        yield from key_paths(json.loads(printed(*arguments, "--json")), f"json {name} ")


def sql_columns(demo):
    board = rewardboard.load(demo)
    for (table,) in board.sql("SHOW TABLES").rows:
        for at, (column, kind, *_) in enumerate(board.sql(f"DESCRIBE {table}").rows):
            yield f"sql {table}.{column} {kind} at {at}"


def surface(demo):
    names = [*(f"route /{route.name}" for route in ROUTES), *(f"rule {rule}" for rule in RULES)]
    return {*python_names(), *flags(), *json_keys(demo), *sql_columns(demo), *names}


if __name__ == "__main__":
    print("\n".join(sorted(surface(sys.argv[1]))))
