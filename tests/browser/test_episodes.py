import json

from playwright.sync_api import expect

from tests.support.server import settle


def episodes_listed(page, table="episodes"):
    return page.locator(f".st-key-table-{table} tbody td:first-child").all_inner_texts()


def test_from_a_filter_to_a_rollout_and_its_source(serve, visit, tmp_path):
    rows = [
        {
            "task_id": f"task{n // 4}",
            "group_id": f"g{n // 4}",
            "reward": n + 0.5,
            "success": n % 2 == 1,
            "reward_breakdown": {"progress": n, "length": -0.25},
            "prompt": [{"role": "user", "content": "Say <b>hi</b>\n**twice**"}],
            "completion": f"hi hi {n}",
        }
        for n in range(8)
    ]
    (tmp_path / "episodes.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    page = visit(serve(tmp_path), "/episodes?task=task1&outcome=success")
    assert episodes_listed(page) == ["6", "8"]

    page.get_by_label("Reward at least").fill("6")
    page.get_by_label("Reward at least").press("Enter")
    expect(page.locator(".rb-answer")).to_contain_text("Episode 8 (task1) scored 7.500: progress paid most")
    settle(page)
    assert episodes_listed(page) == ["8"]
    assert page.locator(".rb-rollouts .rb-completion").all_inner_texts() == [
        f"hi hi {n}" for n in (7, 6, 5, 4)
    ]
    expect(page.locator(".st-key-chart-waterfall .bartext").last).to_have_text("7.500")

    page.locator(".rb-rollouts").get_by_role("link", name="Episode 5").click()
    expect(page.locator(".rb-answer")).to_contain_text("Episode 5")
    settle(page)
    assert "episode=5" in page.url
    assert page.locator(".stHtml > .rb-verbatim").all_inner_texts()[:2] == [
        "Say <b>hi</b>\n**twice**",
        "hi hi 4",
    ]
    expect(page.locator(".rb-section", has_text="Source record")).to_contain_text("episodes.jsonl:5")
