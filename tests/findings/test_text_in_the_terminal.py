"""Text from logs cannot drive the terminal, whichever command prints it."""

import re

import pytest

from tests.support.commands import run_command
from tests.support.marked_up import DEAD, RUN, short, write_marked_up

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
COMMANDS = "check sources signals runs variants sessions next incidents ci detectors lessons".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_marked_up(tmp_path_factory.mktemp("marked") / "up")


@pytest.mark.parametrize("flags", [[], ["--json"]], ids=["tables", "json"])
def test_no_command_prints_a_control_character(folder, flags):
    calls = [[command, folder] for command in COMMANDS] + [
        ["compare", folder / "runs" / short("v1"), folder / "runs" / RUN],
        ["simulate", folder, "--replicates", "20"],
        ["sql", "SELECT DISTINCT name FROM components", folder],
    ]
    for call in calls:
        done = run_command(*call, *flags)
        assert done.code in (0, 1), (call, done.err)
        assert done.out, call
        assert not CONTROL.search(done.out + done.err), call


def test_the_text_itself_is_kept(folder):
    assert "<i>TAG</i>" in run_command("check", folder).out
    assert DEAD in [finding["subject"] for finding in run_command("check", folder, "--json").json["findings"]]
