"""Deciding in the Inbox."""

import time

from bills import PIN, approve_button, await_status, card_of, deciders, in_doubt, invite, waiting
from desk import NARROW, Desk
from playwright.sync_api import Page, expect

STATUS_OF = """async ([method, path]) => {
  const headers = { "Content-Type": "application/json" };
  return (await fetch(path, { method, headers, body: method === "GET" ? null : "{}" })).status;
}"""
CLICK_AT = "(button, time) => { setTimeout(() => button.click(), time - Date.now()); }"


def an_invited_colleague_approves_a_payment_and_can_do_nothing_else(desk: Desk) -> None:
    studio = desk.studio()
    page = desk.open(invite(desk, "grace"), size=NARROW)
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    run = waiting(desk)
    card = card_of(page, run)
    expect(card.locator(".figures")).to_contain_text("Water")
    expect(card.locator(".figures")).to_contain_text("42.00")
    expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
    assert page.evaluate("page.scrollWidth <= page.clientWidth"), "the Inbox scrolls sideways"
    desk.photograph(page, "inbox-invitee")

    desk.foresee("403")
    operations = page.request.get(
        f"{studio.origin}/api/openapi.json", headers={"Authorization": f"Bearer {studio.token}"}
    ).json()["paths"]
    decisions = ("/approve", "/deny", "/answer", "/resolve", "/proceed")
    refused = 0
    for path, methods in operations.items():
        if path.startswith(("/api/inbox", "/api/me", "/api/events")) or path.endswith(decisions):
            continue
        address = "/".join(run if "{" in part else part for part in path.split("/"))
        for method in methods:
            assert page.evaluate(STATUS_OF, [method.upper(), address]) == 403, f"{method} {path}"
            refused += 1
    assert refused > 10
    for screen in ("runs", f"runs/{run}", "phones", "author"):
        page.goto(f"{studio.origin}/#/{screen}")
        expect(page).to_have_url(f"{studio.origin}/#/inbox")
    expect(page.locator("a")).to_have_count(1)

    card.get_by_label("pin").fill(PIN)
    approve_button(card).click()
    expect(card).to_contain_text("Approved by grace")
    await_status(desk, run, "completed")
    assert desk.payments() == ["Water 42.00"]
    assert deciders(desk, run) == ["grace"]

    desk.foresee("401")
    desk.tapline("studio", "invite", "grace", "--revoke")
    expect(page.get_by_text("This link does not work")).to_be_visible()
    expect(page.locator("article")).to_have_count(0)
    desk.photograph(page, "revoked")


def two_people_deciding_at_once_pay_once(desk: Desk) -> None:
    run = waiting(desk)
    studio = desk.studio()
    pages = [desk.open(studio.link, "inbox"), desk.open(invite(desk, "grace"))]
    desk.foresee("409", "net::ERR_FAILED")
    statuses: list[int] = []

    def prepare(page: Page) -> None:
        # Neither page can hear of the other's decision before it has sent its own.
        page.route("**/api/inbox", lambda route: route.abort())
        page.on("response", lambda it: statuses.append(it.status) if "/approve" in it.url else None)

    for page in pages:
        card_of(page, run).get_by_label("pin").fill(PIN)
        prepare(page)
    moment = time.time() * 1000 + 1000
    for page in pages:
        approve_button(card_of(page, run)).evaluate(CLICK_AT, moment)
    desk.wait_until("both have an answer", lambda: len(statuses) == 2)
    assert sorted(statuses) == [200, 409]
    await_status(desk, run, "completed")
    assert desk.payments() == ["Water 42.00"]
    assert len(deciders(desk, run)) == 1
    told = [card_of(page, run).get_by_role("alert") for page in pages]
    desk.wait_until("the slower one is told", lambda: sum(it.count() for it in told) == 1)


def live_updates_move_no_button_and_keep_what_is_typed(desk: Desk) -> None:
    cancelled = waiting(desk, "sim:a")
    decided = waiting(desk, "sim:b", "Internet", "29.99")
    mine = waiting(desk, "sim:c", "Electricity", "87.50")
    page = desk.open(desk.studio().link, "inbox", NARROW)
    card = card_of(page, mine)
    approve_button(card).scroll_into_view_if_needed()
    card.get_by_label("pin").fill(PIN)
    approve = approve_button(card)
    before = approve.bounding_box()

    desk.tapline("cancel", cancelled)
    desk.tapline("approve", decided, "--by", "linus")
    newest = waiting(desk, "sim:d")
    expect(card_of(page, cancelled)).to_contain_text("no longer waits")
    expect(card_of(page, decided)).to_contain_text("Approved by linus")
    expect(card_of(page, newest)).to_be_attached()
    assert approve.bounding_box() == before
    expect(card.get_by_label("pin")).to_be_focused()
    expect(card.get_by_label("pin")).to_have_value(PIN)
    expect(page).to_have_title("(3) Inbox · Tapline Studio")

    approve.dblclick()
    await_status(desk, mine, "completed")
    card_of(page, decided).get_by_label("pin").fill(PIN)
    card_of(page, decided).get_by_role("button", name="Go on").click()
    await_status(desk, decided, "completed")
    paid = [desk.payments(f"sim:{name}") for name in "abcd"]
    assert paid == [[], ["Internet 29.99"], ["Electricity 87.50"], []]
    expect(page).to_have_title("(1) Inbox · Tapline Studio")
    # The title has a request of its own, so it can be ahead of the cards.
    expect(page.locator("article.settled")).to_have_count(3)
    page.get_by_role("button", name="Clear settled").click()
    expect(page.locator("article")).to_have_count(1)


def a_person_denies_answers_and_settles_a_doubt(desk: Desk) -> None:
    page = desk.open(desk.studio().link, "inbox")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    desk.photograph(page, "inbox-empty")
    page.get_by_role("link", name="Phones").click()
    desk.copy("workflows/input.json", "input.json")
    denied = waiting(desk, "sim:a", "Electricity", "87.50")
    asking = desk.json("run", "input.json", "-d", "sim:b", "--yes", code=3)["id"]
    doubt = in_doubt(desk, "sim:c")
    page.go_back()
    expect(page.locator("article")).to_have_count(3)
    desk.photograph(page, "inbox")

    card_of(page, denied).get_by_label("pin").fill(PIN)
    card_of(page, denied).get_by_role("button", name="Deny").click()
    page.get_by_label("Reason").fill("Paid by transfer")
    desk.photograph(page, "inbox-deny")
    page.keyboard.press("Enter")
    await_status(desk, denied, "failed")
    assert "Paid by transfer" in desk.tapline("show", denied)
    assert desk.payments("sim:a") == []

    card_of(page, asking).get_by_label("Answer").fill("See you at six")
    page.keyboard.press("Enter")
    await_status(desk, asking, "completed")
    assert desk.json("show", asking)["variables"]["message"] == "See you at six"

    card_of(page, doubt).get_by_label("pin").fill(PIN)
    desk.photograph(page, "inbox-settled")
    card_of(page, doubt).get_by_role("button", name="It happened").click()
    await_status(desk, doubt, "completed")
    assert desk.payments("sim:c") == ["Water 42.00"]


def a_batch_is_approved_as_a_whole(desk: Desk) -> None:
    rows = "payee,amount\nWater,42.00\nElectricity,87.50\nInternet,29.99\n"
    (desk.folder / "march.csv").write_text(rows)
    batch = ("batch", "pay-bill.json", "--rows", "march.csv", "-d", "sim", "-p", f"pin={PIN}")
    desk.tapline(*batch, code=3)
    studio = desk.studio()
    page = desk.open(invite(desk, "grace"))
    expect(page.get_by_role("link", name="Review the rows")).to_be_visible()
    desk.photograph(page, "inbox-batch")
    page.get_by_role("link", name="Review the rows").click()
    expect(page.locator(".figures")).to_contain_text("159.49")
    expect(page.locator("tbody tr")).to_have_count(3)
    desk.photograph(page, "inbox-review")

    owner = desk.open(studio.link, "runs?view=batches")
    expect(owner.locator(".legend")).to_contain_text("1 waiting")
    desk.photograph(owner, "batches")

    desk.foresee("409")
    (desk.folder / "march.csv").write_text(rows + "Zoo membership,66.00\n")
    desk.tapline(*batch, code=3)
    page.get_by_label("pin").fill(PIN)
    page.get_by_role("button", name="Approve 3 rows").click()
    expect(page.get_by_text("Nothing was approved")).to_be_visible()
    assert desk.payments() == []
    page.get_by_label("pin").fill(PIN)
    page.get_by_role("button", name="Approve 4 rows").click()
    expect(page.get_by_text("Approved by grace")).to_be_visible()
    expect(owner.locator(".legend")).to_have_text("4 completed")
    paid = ["Water 42.00", "Electricity 87.50", "Internet 29.99", "Zoo membership 66.00"]
    assert desk.payments() == paid
    owner.get_by_role("link", name="march.csv").click()
    expect(owner.locator("a.run")).to_have_count(4)
    desk.photograph(owner, "batch")


CHECKS = [
    an_invited_colleague_approves_a_payment_and_can_do_nothing_else,
    two_people_deciding_at_once_pay_once,
    live_updates_move_no_button_and_keep_what_is_typed,
    a_person_denies_answers_and_settles_a_doubt,
    a_batch_is_approved_as_a_whole,
]
