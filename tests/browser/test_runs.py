from urllib.parse import parse_qs, urlsplit

import numpy as np
from playwright.sync_api import expect

from tests.support.run_logs import steps, write_run
from tests.support.server import settle

CURVE = ".st-key-chart-curve-reward .rb-chart"


def on_plot(page, expression):
    return page.locator(CURVE).evaluate(f"plot => {expression}")


def address(page):
    return parse_qs(urlsplit(page.url).query)


def drag(page, start, end):
    box = page.locator(f"{CURVE} .nsewdrag").bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + start * box["width"], middle)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], middle, steps=5)
    page.mouse.up()


def test_a_zoom_fetches_detail_and_survives_new_lines(serve, visit, tmp_path):
    values = np.sin(np.arange(6000))
    values[4321] = 50
    write_run(tmp_path, steps(values))
    page = visit(serve(tmp_path), "/runs?smoothing=0")
    assert on_plot(page, "Math.max(...plot._fullData[0].y)") == 50
    assert on_plot(page, "plot._fullData[0].x.length") <= 1000

    drag(page, 0.4, 0.5)
    expect(page.get_by_role("button", name="Reset zoom")).to_be_visible()
    settle(page)
    zoomed = on_plot(page, "plot._fullLayout.xaxis.range")
    assert 2000 < zoomed[0] < zoomed[1] < 3500
    assert set(np.diff(on_plot(page, "[...plot._fullData[0].x]"))) == {1}

    write_run(tmp_path, steps(values[:500], first=6000))
    expect(page.locator(".st-key-table-runs")).to_contain_text("6,500 steps")
    settle(page)
    assert on_plot(page, "plot._fullLayout.xaxis.range") == zoomed

    page.reload()
    settle(page)
    assert on_plot(page, "plot._fullLayout.xaxis.range") == zoomed
    page.locator(f"{CURVE} .nsewdrag").hover(force=True)
    page.locator(f"{CURVE} [data-title='Reset axes']").click()
    expect(page.get_by_role("button", name="Reset zoom")).to_be_hidden()
    settle(page)
    assert on_plot(page, "plot._fullLayout.xaxis.range[1]") >= 6499

    page.locator(f"{CURVE} .nsewdrag").click(force=True)
    expect(page.locator(".st-key-table-points")).to_contain_text("metrics.jsonl")


def test_the_demo_opens_on_its_reward_hack_and_leads_to_tasks_and_signals(demo_server, visit):
    page = visit(demo_server, "/runs")
    expect(page.locator(".rb-answer")).to_contain_text("while success fell")
    page.get_by_text("By task (").click()
    page.locator(".st-key-table-tasks tbody tr td").first.click()
    expect(page.get_by_text(" alone: Reward")).to_be_visible()
    settle(page)
    assert "task" in address(page)
    page.locator(".st-key-chart-reward-gap .bars .point").first.click(force=True)
    page.wait_for_url("**/signals?*")
    assert address(page)["signal"] == ["judge_score"]
