"""Tables and figures, as a notebook asks for them."""

import pytest

import rewardboard
from tests.support.logs import write_log

PAGES = "overview signals runs episodes behaviours variants rework incidents detectors lessons"


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    rewardboard.write_demo(folder := tmp_path_factory.mktemp("demo"))
    return rewardboard.load(folder)


@pytest.mark.parametrize(
    ("page", "selection"),
    [
        *((page, {}) for page in PAGES.split()),
        ("compare", {"a": "v1-healthy", "b": "v3-reward-hack"}),
        ("counterfactual", {"replicates": 10}),
    ],
)
def test_each_pages_figure_has_marks(board, page, selection):
    assert rewardboard.figure(board, page, **selection).data


def test_a_page_with_no_figure_gets_the_choices(board):
    with pytest.raises(rewardboard.RewardboardError, match="the choices are overview, signals"):
        rewardboard.figure(board, "data")


def test_findings_show_as_a_table(board):
    assert "<td>reward-outcome-divergence</td>" in board.check()._repr_html_()


def test_a_table_keeps_text_as_text_and_no_findings_claims_nothing(tmp_path):
    board = rewardboard.load(write_log(tmp_path / "log.jsonl", [{"reward": 1, "components": {"<b>": 1}}]))
    assert "<td>&lt;b&gt;</td>" in board.signals()._repr_html_()
    assert "<td>skipped</td>" in board.check()._repr_html_()
