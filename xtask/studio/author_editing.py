"""The Author screen: editing and saving, and losing no work."""

import json
import re

from author_screen import CANARY, Author, files_with_the_canary
from desk import Desk
from playwright.sync_api import expect

COUNTER = """// Counts up.
{
  "version": 1,
  "id": "count",
  "title": "Count", // Keep this short.
  "steps": [
    // The link opens the page directly.
    { "id": "open", "tool": "open_link", "args": { "url": "lab://counter" }, "expect_change": false },
    /* Exactly once. */
    { "id": "add", "tool": "tap", "args": { "text": "Add one" } },
    { "id": "read", "tool": "read_text", "args": { "view_id": "count" }, "save_as": "count" }
  ]
}
"""


def open_counter(desk: Desk) -> Author:
    (desk.folder / "count.json").write_text(COUNTER, "utf-8")
    author = Author(desk.open(desk.studio().link, "author"))
    author.open("count.json")
    return author


def edits_keep_comments_and_can_be_undone(desk: Desk) -> None:
    author = open_counter(desk)
    page = author.page
    author.step("read").drag_to(author.step("add"), target_position={"x": 60, "y": 3})
    author.expect_order("open", "read", "add")
    author.press("Undo")
    expect(author.source).to_have_value(COUNTER)
    expect(author.file_status).to_have_text("Saved")
    author.press("Redo")
    author.expect_order("open", "read", "add")

    author.step("add").click()
    author.press_on_step("Edit")
    page.get_by_label("Step as JSON").fill('{ "id": "more", "tool": "tap", "args": ')
    desk.foresee("400")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).not_to_be_empty()
    step = {"id": "more", "tool": "tap", "args": {"text": "Add one"}}
    page.get_by_label("Step as JSON").fill(json.dumps(step))
    author.confirm("Apply")
    author.step("open").click()
    author.press_on_step("Run step")
    expect(author.run_status).to_contain_text("Passed")
    author.press_on_step("Record after it")
    author.click("Add one")
    author.save()

    saved = (desk.folder / "count.json").read_text("utf-8")
    for comment in re.findall(r"// [A-Z].*|/\*.*\*/", COUNTER):
        assert comment in saved, saved
    assert desk.json("run", "count.json", "-d", "sim:fresh")["variables"]["count"] == "Count 1"


def mistakes_are_shown_in_place(desk: Desk) -> None:
    author = open_counter(desk)
    author.source.fill(COUNTER.replace('"tap"', '"tapp"'))
    expect(author.step("add").locator(".error")).to_contain_text("tapp")
    expect(author.page.locator(".lines > .error")).to_have_attribute("data-number", "10")
    expect(author.button("Run all")).to_be_disabled()
    desk.photograph(author.page, "author-mistake")
    author.page.get_by_role("group", name="Problems").get_by_role("button").click()
    expect(author.source).to_be_focused()
    author.page.keyboard.press("Control+z")
    expect(author.source).to_have_value(COUNTER)
    expect(author.button("Run all")).to_be_enabled()


def an_outside_change_is_never_overwritten(desk: Desk) -> None:
    author = open_counter(desk)
    file = desk.folder / "count.json"
    followed = COUNTER.replace("Counts up", "Followed")
    file.write_text(followed, "utf-8")
    expect(author.source).to_have_value(followed)

    mine, theirs = (COUNTER.replace("Counts up", who) for who in ("Mine", "Theirs"))
    author.source.fill(mine)
    file.write_text(theirs, "utf-8")
    desk.foresee("409")
    author.press("Save")
    expect(author.page.locator("#toasts")).to_contain_text("Not saved")
    desk.photograph(author.page, "author-conflict")
    author.press("Load theirs")
    expect(author.source).to_have_value(theirs)
    author.press("Undo")
    expect(author.source).to_have_value(mine)
    author.press("Compare")
    expect(author.page.locator("dialog mark")).to_have_text(["// Mine.", "// Theirs."])
    desk.photograph(author.page, "author-compare")
    author.confirm("Save mine as a copy")
    expect(author.file_status).to_have_text("Saved")
    assert file.read_text("utf-8") == theirs
    assert (desk.folder / "count-2.json").read_text("utf-8") == mine


def either_version_can_be_kept_from_the_comparison(desk: Desk) -> None:
    author = open_counter(desk)
    file = desk.folder / "count.json"
    mine, theirs, later = (COUNTER.replace("Counts up", it) for it in ("Mine", "Theirs", "Later"))
    author.source.fill(mine)
    file.write_text(theirs, "utf-8")
    author.press("Compare")
    author.confirm("Load theirs")
    expect(author.source).to_have_value(theirs)
    author.press("Undo")

    desk.foresee("409")
    author.press("Compare")
    expect(author.page.get_by_role("dialog")).to_be_visible()
    file.write_text(later, "utf-8")
    author.confirm("Save mine over theirs")
    expect(author.page.locator("#toasts")).to_contain_text("has changed again")
    assert file.read_text("utf-8") == later
    author.press("Compare")
    author.confirm("Save mine over theirs")
    expect(author.file_status).to_have_text("Saved")
    assert file.read_text("utf-8") == mine
    author.press("Undo")
    expect(author.source).to_have_value(later)


def a_run_stays_with_its_workflow(desk: Desk) -> None:
    author = open_counter(desk)
    author.press("Run all")
    expect(author.run_status).to_contain_text("Passed")
    author.page.keyboard.press("Control+o")
    author.open("pay-bill.json")
    expect(author.step("pay")).to_be_visible()
    expect(author.run_status).to_be_empty()
    # Its long lines wrap, and alike in both layers of the source.
    assert author.source.evaluate("it => it.scrollHeight === it.clientHeight")
    assert author.source.evaluate("it => it.getBoundingClientRect().right <= innerWidth")
    desk.photograph(author.page, "author-long-lines")


def a_held_key_or_a_double_click_runs_once(desk: Desk) -> None:
    author = open_counter(desk)
    keys = author.page.keyboard

    def hold(key: str, count: int) -> None:
        """Holds `key` until its run has ended, and for one repeat more."""
        keys.down(key)
        expect(author.element(f"Count {count}")).to_be_visible()
        expect(author.button("Run all")).to_be_enabled()
        keys.down(key)
        keys.up(key)

    author.button("Run all").focus()
    hold("Enter", 1)
    author.step("add").locator(".words").click()
    hold("r", 2)
    for name in ("Run step", "Run all"):
        author.button(name).dispatch_event("click", {"detail": 2})
    # Edits and runs take turns, so a run that had been asked for would have begun by now.
    author.press_on_step("Delete")
    author.expect_order("open", "read")
    assert len(desk.json("runs")) == 2


def unsaved_work_is_found_by_any_name_of_its_file(desk: Desk) -> None:
    author = open_counter(desk)
    mine = COUNTER.replace("Counts up", "Mine")
    author.source.fill(mine)
    author.press("Open")
    author.open("pay-bill.json")
    expect(author.step("pay")).to_be_visible()
    author.press("Open")
    author.page.get_by_label("Search files").press_sequentially("./count.json\n")
    expect(author.source).to_have_value(mine)


def a_payment_that_checks_nothing_is_warned_of_and_can_be_mended(desk: Desk) -> None:
    author = Author(desk.open(desk.studio().link, "author"))
    author.start("Water")
    author.click("Bills")
    author.type(author.element_with_role("password"), CANARY)
    for label in ("Sign in", "Unpaid bills", "Water"):
        author.click(label)
    author.page.get_by_role("button", name="Add a step").click()
    author.page.get_by_role("menuitem").first.click()
    pay = {"id": "pay", "tool": "tap", "args": {"text": "Pay now"}}
    author.page.get_by_label("Step as JSON").fill(json.dumps(pay))
    author.confirm("Add")
    author.press_on_step("Mark as payment")
    expect(author.page.locator(".notice .warn")).to_contain_text("nothing checks whom it pays")
    expect(author.step("pay").locator(".warning")).to_be_visible()
    desk.photograph(author.page, "author-unchecked-payment")

    author.step("tap-water").click()
    author.press_on_step("Record after it")
    author.pick("Assert", "Water")
    author.pick("Assert", "Total 42.00")
    author.step("pay").click()
    author.press_on_step("Unmark as payment")
    expect(author.step("pay").locator(".warning")).to_have_count(0)
    author.press_on_step("Mark as payment")
    expect(author.step("pay")).to_contain_text(re.compile("Only if.*Water.*Total 42.00"))
    author.save()
    desk.photograph(author.page, "author-checked-payment")
    desk.tapline("run", "water.json", "-d", "sim:fresh", "-p", f"pin={CANARY}", "--yes")
    assert desk.payments("sim:fresh") == ["Water 42.00"]


def unsaved_work_outlives_a_reload_and_a_kill(desk: Desk) -> None:
    desk.foresee("ERR_")
    desk.set_quirks(echo_pin=True)
    studio = desk.studio()
    author = Author(desk.open(studio.link, "author"))
    author.start("Sign in")
    author.click("Bills")
    author.type(author.element_with_role("password"), CANARY)
    author.click("Sign in")
    expect(author.element("Your bills")).to_be_visible()
    assert CANARY not in author.page.content()
    text = author.source.input_value()
    author.page.reload()
    expect(author.source).to_have_value(text)

    studio.kill()
    author = Author(desk.open(desk.studio().link, "author"))
    expect(author.source).to_have_value(text)
    expect(author.file_status).to_have_text("Unsaved")
    assert not (desk.folder / "sign-in.json").exists()
    assert files_with_the_canary(desk) == []


def an_open_page_goes_on_when_studio_is_back(desk: Desk) -> None:
    desk.foresee("ERR_")
    desk.env["TAPLINE_STUDIO_TOKEN"] = "t" * 40
    ready = {"kind": "scene_contains_text", "params": {"text": "Ready"}}
    wait = json.dumps({"id": "wait", "kind": "wait", "condition": ready, "timeout_seconds": 600})
    text = COUNTER.replace("/* Exactly once. */", f"{wait},")
    (desk.folder / "count.json").write_text(text, "utf-8")
    studio = desk.studio()
    author = Author(desk.open(studio.link, "author"))
    author.open("count.json")
    author.press("Run all")
    expect(author.step("wait")).to_have_attribute("data-state", "running")
    studio.kill()
    text += "// Typed meanwhile.\n"
    author.source.fill(text)
    desk.set_quirks(banner="Ready")

    studio = desk.studio(port=studio.port)
    author.press("Resume")
    expect(author.run_status).to_contain_text("Passed")
    expect(author.element("Count 1")).to_be_visible()
    expect(Author(desk.open(studio.link, "author")).source).to_have_value(text)


def a_typed_value_becomes_a_secret(desk: Desk) -> None:
    author = Author(desk.open(desk.studio().link, "author"))
    author.start("Search")
    author.click("Lab")
    author.click("Fields")
    author.type(author.element("Search"), CANARY)
    author.press("Make parameter")
    author.confirm("Make parameter")
    author.press("Make secret")
    author.confirm("Make secret")
    expect(author.page.locator(".notice .warn")).to_contain_text("The run store still holds")
    desk.photograph(author.page, "author-secret")
    author.page.keyboard.press("Control+z")
    author.save()
    expect(author.element("{search}")).to_be_visible()
    assert CANARY not in author.page.content() + author.source.input_value()
    saved = json.loads((desk.folder / "search.json").read_text("utf-8"))
    assert saved["parameters"] == [{"name": "search", "secret": True}]
    assert saved["steps"][-1]["args"]["text"] == "{search}"
    desk.tapline("prune", "--older-than", "0")
    assert desk.json("runs") == []


def every_step_that_can_be_added_is_valid(desk: Desk) -> None:
    author = open_counter(desk)
    templates = author.page.get_by_role("menuitem")
    author.press("Add a step")
    names = templates.all_inner_texts()
    author.page.keyboard.press("Escape")
    assert len(names) > 3
    for name in names:
        author.press("Add a step")
        templates.get_by_text(name).click()
        author.confirm("Add")
    expect(author.steps).to_have_count(3 + len(names))
    author.save()
    desk.tapline("validate", "count.json", "--strict")


CHECKS = [
    edits_keep_comments_and_can_be_undone,
    mistakes_are_shown_in_place,
    an_outside_change_is_never_overwritten,
    either_version_can_be_kept_from_the_comparison,
    a_run_stays_with_its_workflow,
    a_held_key_or_a_double_click_runs_once,
    unsaved_work_is_found_by_any_name_of_its_file,
    a_payment_that_checks_nothing_is_warned_of_and_can_be_mended,
    unsaved_work_outlives_a_reload_and_a_kill,
    an_open_page_goes_on_when_studio_is_back,
    a_typed_value_becomes_a_secret,
    every_step_that_can_be_added_is_valid,
]
