"""What the pages make of an address, and of data that changes under it."""

import pytest

from tests.support.histories import ONE_MESSY, planted, write_sessions
from tests.support.pages import draw_page, page_text


def agent(folder, sessions):
    write_sessions(folder / "state/sessions/session-records.jsonl", planted(ONE_MESSY, sessions, 0))


def test_an_address_keeps_its_workspace_when_another_appears(tmp_path):
    agent(tmp_path / "mine", 30)
    copied = draw_page("sessions", [tmp_path]).query_params
    agent(tmp_path / "another", 20)
    assert page_text(draw_page("sessions", [tmp_path], **copied)).count("There is no") == 0
    assert "Sessions 30" in page_text(draw_page("variants", [tmp_path], **copied))


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"workspace": "gone"}, "There is no workspace “gone” here, so this shows agent."),
        ({"model": "gone"}, "There is no model “gone” here, so it is ignored."),
        ({"last": "0"}, "Last sessions cannot be 0, so 1 is used."),
        ({"last": "1,000"}, "“1,000” is not a number"),
        ({"since": "03/04/2025"}, "“03/04/2025” is not a date written as 2025-03-31"),
        ({"settings": "[penaltys]\nx = 1"}, "penaltys is not a setting"),
        ({"penalties": "[penalties.blocker]\namount = 0.5"}, "Every page uses unsaved settings: penalties."),
    ],
)
def test_the_page_says_what_it_made_of_the_address(tmp_path, params, words):
    agent(tmp_path / "agent", 30)
    assert words in page_text(draw_page("variants", [tmp_path], **params))
