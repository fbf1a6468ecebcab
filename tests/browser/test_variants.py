import tomllib
from pathlib import Path

import pytest

from tests.support.commands import run_command
from tests.support.histories import ONE_MESSY, planted, write_sessions
from tests.support.server import settle

pytestmark = pytest.mark.browser


def test_from_the_worst_gap_to_a_marked_phrase(demo_server, visit):
    page = visit(demo_server, "/variants")
    worst = page.locator(".st-key-table-gaps tbody tr").first
    assert "infrastructure" in worst.inner_text()
    worst.locator("td").nth(2).click()
    page.wait_for_url("**/sessions?*arm=infrastructure*")
    mark = page.locator(".rb-verbatim mark").first
    mark.wait_for()
    settle(page)
    family = mark.get_attribute("title").partition(":")[0]
    assert family in page.locator(".rb-answer").inner_text()
    assert family in page.locator(".st-key-table-reward-steps").inner_text()
    assert mark.inner_text().strip()


def test_an_edit_shows_at_once_survives_a_reload_and_downloads(serve, visit, tmp_path):
    log = write_sessions(tmp_path / "agent/session-records.jsonl", planted(ONE_MESSY, 200, 0))
    page = visit(serve(log), "/variants")
    gaps = page.locator(".st-key-table-gaps tbody")
    before = gaps.inner_text()
    page.get_by_text("Edit the penalties").click()
    phrases = page.get_by_label("Phrases of interruption")
    phrases.fill('went well, "a, b"')
    phrases.press("Enter")
    page.wait_for_url("**penalties=*")
    settle(page)
    edited = gaps.inner_text()
    assert edited != before
    page.reload()
    settle(page)
    assert gaps.inner_text() == edited

    with page.expect_download() as download:
        page.get_by_role("button", name="Download rewardboard.toml").click()
    saved = Path(download.value.path()).read_text()
    assert tomllib.loads(saved)["penalties"]["interruption"]["phrases"] == ["went well", "a, b"]
    (log.parent / "rewardboard.toml").write_text(saved)
    widest = run_command("variants", log, "--json").json["penalty_gaps"][0]
    assert f"{widest['gap']:.3f}" in edited
