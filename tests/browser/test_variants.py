import pytest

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
