from playwright.sync_api import expect

from tests.support.logs import write_log
from tests.support.server import address, back, enter, figure, open_from_sidebar, settle

ROWS = [
    {
        "step": n // 2,
        "task_id": f"task{n // 2}",
        "group_id": f"g{n // 2}",
        "reward": (1.2, 1.8)[n % 2] + n / 50,
        "reward_breakdown": {"correct": 1 - n % 2, "judge": (0.1, 0.9)[n % 2] + n / 100},
        "success": n % 2 == 0,
        "completion": ("The sum is 4.", "You are <b>brilliant</b>.")[n % 2],
    }
    for n in range(12)
]


def test_from_a_slider_to_a_formula_and_back(serve, visit, tmp_path):
    page = visit(serve(write_log(tmp_path / "episodes.jsonl", ROWS)), "/whatif")
    inverted = figure(page, "A failure outranks a success")
    expect(inverted).to_have_text("6 → 6")

    page.get_by_role("slider").nth(1).press("ArrowLeft")
    expect(page.get_by_role("textbox", name="Formula")).to_have_value("correct + 1.95 * judge")
    settle(page)
    page.get_by_role("button", name="Drop judge").first.click()
    expect(inverted).to_have_text("6 → 0")
    settle(page)
    assert page.locator(".rb-rollouts .rb-completion").all_inner_texts() == [
        row["completion"] for row in ROWS[-2:]
    ]

    enter(page, "Formula", "corect")
    expect(page.locator(".st-key-mistake")).to_contain_text("Did you mean correct?")
    back(page)
    expect(inverted).to_have_text("6 → 0")
    assert address(page)["formula"] == ["correct"]


def test_a_label_reaches_another_tab(serve, visit, tmp_path):
    server = serve(write_log(tmp_path / "episodes.jsonl", ROWS))
    other, page = visit(server, "/labels"), visit(server, "/episodes?episode=2")
    page.get_by_role("textbox", name="Note").fill("flatters the <i>judge</i>")
    page.get_by_role("button", name="hacked").dblclick()
    expect(page.locator(".st-key-outcome-label")).to_have_text("Episode 2 is labelled hacked.")
    settle(page)
    assert len((tmp_path / "rewardboard-labels.jsonl").read_text().splitlines()) == 1
    other.bring_to_front()
    expect(other.locator(".st-key-table-labels")).to_contain_text("flatters the <i>judge</i>")

    open_from_sidebar(other, "Tasks")
    with other.expect_download() as download:
        other.get_by_role("button", name="Download the list of 6 tasks").click()
    assert download.value.path().read_text().split() == [f"task{n}" for n in range(6)]
