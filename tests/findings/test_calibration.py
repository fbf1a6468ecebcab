"""A quick, seeded slice of benchmarks/calibration.py."""

from dataclasses import replace
from functools import partial

import pytest

from benchmarks.calibration import STUDIES, alarms
from benchmarks.synthetic_logs import write_healthy

BY_NAME = {study.name: study for study in STUDIES}


def test_healthy_workspaces_are_left_in_peace():
    small = replace(BY_NAME["healthy"], write=partial(write_healthy, largest=200))
    assert alarms(small, trials=20)["any"] <= 1


@pytest.mark.parametrize("name", ["level-small", "tidy", "same-judges"])
def test_rules_are_rarely_wrong_at_the_edge_of_their_null(name):
    """At a true rate of 5%, more than 4 of 30 has a chance of 1.6%."""
    assert alarms(BY_NAME[name], trials=30)["any"] <= 4


@pytest.mark.parametrize("name", ["fall-long", "messier", "odd-judge", "confounded", "costly"])
def test_rules_catch_clear_faults(name):
    assert alarms(BY_NAME[name], trials=5)["any"] >= 4
