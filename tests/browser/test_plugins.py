from playwright.sync_api import expect

from tests.support.logs import write_log
from tests.support.plugins import with_sample_plugin


def test_a_plug_ins_rule_shows_on_the_overview(tmp_path, serve, visit):
    log = write_log(tmp_path / "run" / "log.jsonl", [{"reward": -2}, {"reward": 1}])
    page = visit(serve(log, env=with_sample_plugin(tmp_path / "site")))
    expect(page.get_by_text("run pays as little as -2.").first).to_be_visible()
    expect(page.get_by_text("A reward is below zero").first).to_be_visible()
