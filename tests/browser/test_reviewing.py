"""Reviewing beside other reviewers, with a hasty mouse, by keyboard and in bulk."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.commands import run_command
from tests.support.harm import Agent, at, runs, session
from tests.support.server import settle, slow_down
from tests.support.suspects import plant_suspects


@pytest.fixture
def agent(tmp_path):
    """The queue is I-1, I-2, I-3."""
    agent = Agent(tmp_path / "agent")
    agent.sessions(session("s1", 0, journal="I was blocked by the proxy."), session("s2", 30))
    agent.ledger(
        *({"id": f"I-{n}", "harm_type": "leak", "severity": 4 - n, "date": at(n)} for n in (1, 2, 3))
    )
    return agent


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    button(page, name).click()
    settle(page)


def box(page, name):
    return page.get_by_role("textbox", name=name, exact=True).filter(visible=True)


def title(page):
    return page.locator(".st-key-incident h2")


def saved(agent):
    return [json.loads(line) for line in agent.reviews.read_text().splitlines()]


def verdicts(agent):
    return [each["verdict"] for each in agent.incidents()]


def test_drafts_survive_whatever_another_reviewer_does(agent, serve, visit):
    page = visit(serve(agent.root), "/incidents")
    page.get_by_text("Record an incident").click()
    box(page, "What happened").fill("Half a report")
    page.get_by_role("button", name="Note").click()
    box(page, "Note").press_sequentially("Half a note")

    agent.review("I-1", "--verdict", "rejected", "--note", "Theirs", "--author", "Ada")
    agent.review("--new", "rollback", "--session", "s1")
    for name in ("I-2", "I-3"):
        agent.review(name, "--verdict", "confirmed")
    with agent.reviews.open("a") as file:
        file.write("a line that brings a warning\n")
    expect(page.get_by_text("not valid JSON")).to_be_visible()
    settle(page)

    expect(title(page)).to_have_text("I-1 rejected")
    page.keyboard.type(", and the rest")
    expect(box(page, "Note")).to_have_value("Half a note, and the rest")
    expect(box(page, "What happened")).to_have_value("Half a report")
    press(page, "Save note")
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("Ada rejected it, noted “Theirs”")
    press(page, "Save mine anyway")
    expect(page.locator(".st-key-incident")).to_contain_text("you noted “Half a note, and the rest”")
    expect(box(page, "What happened")).to_have_value("Half a report")


def test_a_verdict_on_what_someone_has_just_judged_asks_first(agent, serve, visit):
    server = serve(agent.root)
    mine, theirs = visit(server, "/incidents"), visit(server, "/incidents")
    box(theirs, "Reviewer's name").fill("Ada")
    press(theirs, "Reject")
    press(mine, "Confirm")
    expect(mine.locator(".st-key-outcome-card")).to_contain_text("Not saved yet. Ada rejected it")
    assert verdicts(agent)[0] == "rejected"
    press(mine, "Save mine anyway")
    assert verdicts(agent)[0] == "confirmed"

    agent.review("I-2", "--verdict", "confirmed")
    press(mine, "Reject")
    press(mine, "Keep theirs")
    assert verdicts(agent) == ["confirmed", "confirmed", "open"]


def double_click(page, name, wait):
    """The second click comes at once, or only when the page has put something else under the pointer."""
    button(page, name).hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        if wait or count == 2:
            settle(page)


@pytest.mark.parametrize("wait", [False, True])
def test_a_double_click_acts_once(agent, serve, visit, wait):
    page = visit(serve(agent.root), "/incidents")
    double_click(page, "Confirm", wait)
    assert verdicts(agent) == ["confirmed", "open", "open"]
    page.get_by_text("Record an incident").click()
    box(page, "What happened").fill("Closed the wrong issue")
    settle(page)
    double_click(page, "Record", wait)
    assert len(agent.incidents()) == 4
    press(page, "Reject")
    double_click(page, "Undo", wait)
    assert (len(saved(agent)), verdicts(agent)[-1]) == (4, "confirmed")


def test_a_recorded_incident_is_dated_edited_and_withdrawn(agent, serve, visit):
    page = visit(serve(agent.root), "/incidents")
    card = page.locator(".st-key-incident")
    page.get_by_text("Record an incident").click()
    box(page, "Session that did it").fill("s2")
    box(page, "What happened").fill("A tpyo")
    box(page, "Date").fill("2099-01-01")
    press(page, "Record")
    expect(page.locator(".st-key-record .rb-bad")).to_contain_text("2099-01-01 is in the future")
    box(page, "Date").fill("2026-02-01")
    press(page, "Record")
    expect(page.locator(".st-key-record .rb-good")).to_contain_text("Recorded human-flag")
    expect(card).to_contain_text("Happened2026-02-01")

    page.get_by_role("button", name="Edit").click()
    form = page.get_by_test_id("stPopoverBody")
    expect(box(form, "What happened")).to_have_value("A tpyo")
    box(form, "What happened").fill("A typo")
    box(form, "Severity").fill("3")
    box(form, "Date").fill("")
    press(page, "Save changes")
    expect(card).to_contain_text("A typo")
    expect(card).to_contain_text("Happened2026-03-03")
    assert agent.grades()["s2"] == 0

    page.get_by_role("button", name="Note").click()
    box(page, "Note").fill("Half a note")
    name = saved(agent)[0]["incident"]
    assert [agent.review(name, "--undo") is None for _ in range(2)] == [False, True]
    expect(card).to_contain_text("someone has just withdrawn it")
    expect(box(page, "Note")).to_have_value("Half a note")


def test_a_row_brings_its_card_into_view_and_the_keyboard_works_the_queue(agent, serve, visit):
    page = visit(serve(agent.root), "/incidents", height=600)
    box(page, "Reviewer's name").press_sequentially("Xy Ju")  # typing sets off no key
    page.reload()
    settle(page)
    expect(box(page, "Reviewer's name")).to_have_value("Xy Ju")

    row = page.locator(".st-key-table-incidents tbody tr").last
    row.evaluate("row => row.scrollIntoView()")
    expect(title(page)).not_to_be_in_viewport()
    row.click()
    expect(title(page)).to_contain_text("I-3")
    settle(page)
    expect(title(page)).to_be_in_viewport()
    expect(button(page, "Reject")).to_be_in_viewport()

    for key, shown in zip("jjkyxuy", ("I-1", "I-2", "I-1", "I-2", "I-3", "I-2", "I-3"), strict=True):
        page.keyboard.press(key)
        expect(title(page)).to_contain_text(shown)
        settle(page)
    expect(page.locator(".st-key-outcome-card")).to_be_in_viewport()
    assert verdicts(agent) == ["confirmed", "confirmed", "open"]
    assert {review["author"] for review in saved(agent)} == {"Xy Ju"}


def test_a_group_of_suspects_is_rejected_at_once(tmp_path, serve, visit):
    agent = Agent(tmp_path / "agent")
    plant_suspects(agent)
    page = visit(serve(*agent.arguments), "/incidents")
    page.get_by_text("Reject a group of suspects").click()
    press(page, "Reject 3 suspects")
    expect(page.locator(".st-key-groups")).to_contain_text("Rejected 3 suspects in /work/queue")
    assert verdicts(agent).count("rejected") == 3
    press(page, "Undo the rejection of /work/queue")
    assert set(verdicts(agent)) == {"open"}


def test_a_penalty_match_is_dismissed_and_restored(agent, serve, visit):
    page = visit(serve(agent.root), "/sessions?session=s1")
    expect(page.locator(".rb-answer")).to_contain_text("scores 0.22")
    double_click(page, "Dismiss", wait=True)
    expect(page.locator(".rb-answer")).to_contain_text("scores 0.30")
    expect(page.locator(".st-key-match-0")).to_contain_text("I was blocked by the proxy.blocker, dismissed")
    press(page, "Restore")
    expect(page.locator(".rb-answer")).to_contain_text("scores 0.22")


@pytest.mark.parametrize(
    ("opener", "label", "submit", "key"),
    [("Note", "Note", "Save note", "note"), ("Record an incident", "What happened", "Record", "description")],
)
@pytest.mark.parametrize("clicks", [1, 2])
def test_what_is_typed_at_once_into_a_form_is_text(agent, serve, visit, opener, label, submit, key, clicks):
    page = visit(serve(agent.root), "/incidents")
    slow_down(page)
    page.get_by_text(opener, exact=True).filter(visible=True).click(click_count=clicks, delay=80)
    page.keyboard.type("you juxtapose 2 yaks")
    settle(page)
    expect(box(page, label)).to_have_value("you juxtapose 2 yaks")
    assert not agent.reviews.exists()
    press(page, submit)
    assert "you juxtapose 2 yaks" in [each[key] for each in agent.incidents()]


def test_a_slow_server_does_not_shut_a_form_that_was_opened_again(agent, serve, visit):
    page = visit(serve(agent.root), "/incidents", lag_ms=500)
    note = page.get_by_test_id("stPopoverButton").filter(has_text="Note")
    for act in (note.click, lambda: page.keyboard.press("Escape")):
        act()
        page.wait_for_timeout(400)
    note.click()
    page.keyboard.type("you juxtapose 2 yaks", delay=100)
    settle(page)
    expect(box(page, "Note")).to_have_value("you juxtapose 2 yaks")
    assert not agent.reviews.exists()


def test_no_key_acts_while_a_form_is_open(agent, serve, visit):
    page = visit(serve(agent.root), "/incidents")
    page.get_by_text("Record an incident").click()
    box(page, "What happened").fill("A flag")
    press(page, "Record")
    page.keyboard.type("uxy")
    settle(page)
    assert len(saved(agent)) == 1


def test_undoing_anothers_verdict_asks_first(agent, serve, visit):
    agent.review("I-1", "--verdict", "rejected", "--author", "Ada")
    page = visit(serve(agent.root), "/incidents?incident=I-1")
    for _ in range(3):
        page.keyboard.press("u")
        settle(page)
    expect(page.locator(".st-key-outcome-card")).to_contain_text("Not undone yet. Ada rejected it")
    assert verdicts(agent)[0] == "rejected"
    press(page, "Undo theirs")
    assert verdicts(agent)[0] == "open"


def test_a_second_flag_on_a_commit_leaves_the_first(agent, serve, visit):
    agent.review("--new", "human-flag", "--culprit", "abcdef12", "--description", "Theirs")
    page = visit(serve(agent.root), "/incidents")
    page.get_by_text("Record an incident").click()
    box(page, "Culprit commit").fill("abcdef12")
    box(page, "What happened").fill("Mine")
    press(page, "Record")
    assert sorted(each["description"] for each in agent.incidents() if each["culprit"]) == ["Mine", "Theirs"]


def test_a_form_that_is_opened_again_has_anothers_values_and_an_open_one_asks(agent, serve, visit):
    name = agent.review("--new", "leak", "--session", "s1", "--description", "First")["id"]
    page = visit(serve(agent.root), f"/incidents?incident={name}")
    form = page.get_by_test_id("stPopoverBody")
    page.get_by_role("button", name="Edit").click()
    expect(box(form, "What happened")).to_have_value("First")
    page.keyboard.press("Escape")
    agent.review(name, "--description", "Second", "--author", "Ada")
    expect(page.locator(".st-key-incident")).to_contain_text("Ada")
    settle(page)
    page.get_by_role("button", name="Edit").click()
    expect(box(form, "What happened")).to_have_value("Second")
    settle(page)

    box(form, "Severity").fill("3")
    agent.review(name, "--description", "Third", "--author", "Bo")
    expect(page.locator(".st-key-incident")).to_contain_text("Bo ")
    press(page, "Save changes")
    press(page, "Save mine anyway")
    [incident] = (each for each in agent.incidents() if each["id"] == name)
    assert (incident["description"], incident["severity"]) == ("Third", 3)


def test_reviews_beside_an_export_are_moved_by_a_button(agent, tmp_path, serve, visit):
    export = agent.ci(runs("a+ b- c+"), "../downloads/runs.json")
    run_command("review", "ci-break-bbbbbbbbbbbb", export, "--verdict", "rejected")
    page = visit(serve(agent.root, export), "/incidents")
    press(page, "Move 1 review from beside the export")
    expect(page.locator(".st-key-outcome-move")).to_contain_text(f"Moved 1 review to {agent.reviews}")
    assert (len(saved(agent)), list(export.parent.iterdir())) == (1, [export])
