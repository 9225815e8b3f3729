"""What must hold on every screen: nothing is lost, text stays text, and secrets stay secret."""

from bills import PIN, SLOW_MS, approve_button, await_status, card_of, deciders, waiting
from desk import Desk
from playwright.sync_api import Request, expect

MARKUP = '</bdi></text></svg><img id="injected" src=x onerror=alert(1)>'
RECORD_EVENTS = """() => new Promise((opened) => {
  window.heard = [];
  const stream = new EventSource("/api/events");
  for (const name of ["inbox", "run"]) stream.addEventListener(name, (it) => heard.push(it.data));
  stream.onopen = () => opened();
})"""


def killing_studio_loses_nothing(desk: Desk) -> None:
    run = waiting(desk)
    studio = desk.studio()
    page = desk.open(studio.link, "inbox")
    card = card_of(page, run)
    card.get_by_label("pin").fill(PIN)
    desk.foresee("net::ERR_", "401", "422")

    def start_again() -> None:
        nonlocal studio
        studio = desk.studio(port=studio.port)
        # As in another tab: the new link's cookie serves this page too.
        page.request.get(studio.link)
        expect(page.locator("#connection")).to_be_empty()

    studio.kill()
    expect(page.locator("#connection")).to_contain_text("does not answer")
    approve_button(card).click()
    expect(card.get_by_role("alert")).to_contain_text("does not answer")
    desk.photograph(page, "server-gone")
    start_again()
    expect(card.get_by_label("pin")).to_have_value(PIN)

    desk.set_quirks(latency_ms=SLOW_MS)
    approve_button(card).click()
    desk.wait_until("the bill is paid", desk.payments)
    studio.kill()
    expect(page.locator("#connection")).to_contain_text("does not answer")
    desk.set_quirks(latency_ms=0)
    start_again()

    card.get_by_role("link").click()
    expect(page.locator(".sheet-head .status")).to_have_text("Interrupted")
    desk.photograph(page, "run-interrupted")
    page.get_by_role("button", name="Resume").click()
    page.get_by_role("dialog").get_by_label("pin").fill(PIN)
    page.keyboard.press("Enter")
    expect(page.locator(".sheet-head .status")).to_have_text("Completed")
    expect(page.locator("aside")).to_contain_text("R-1001")
    assert desk.payments() == ["Water 42.00"]
    assert deciders(desk, run) == ["ada"]


def markup_from_a_phone_stays_text(desk: Desk) -> None:
    desk.set_quirks(banner=MARKUP, renames={"Water": MARKUP})
    run = waiting(desk, payee=MARKUP)
    studio = desk.studio()
    page = desk.open(studio.link, "inbox")
    expect(card_of(page, run).locator(".labels")).to_contain_text(MARKUP)
    desk.photograph(page, "inbox-markup")
    screen = card_of(page, run).locator("img").get_attribute("src")
    for address in ("/#/inbox", "/#/runs", f"/#/runs/{run}", screen):
        page.goto(f"{studio.origin}{address}")
        expect(page.locator("a.run" if address == "/#/runs" else ":root")).to_contain_text(
            MARKUP[:20]
        )
        expect(page.locator("#injected")).to_have_count(0)


def a_canary_secret_is_in_no_reply_or_event(desk: Desk) -> None:
    # The app shows the PIN on the page after signing in, so screens and labels could carry it.
    desk.set_quirks(echo_pin=True, banner=f"Signed in with {PIN}")
    studio = desk.studio()
    page = desk.open(studio.link, "inbox")
    replies: list[str] = []

    def keep(request: Request) -> None:
        if "/api/" in request.url and (reply := request.response()):
            replies.append(f"{reply.url} {reply.headers} {reply.body()!r}")

    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    page.on("requestfinished", keep)
    page.evaluate(RECORD_EVENTS)
    job = {"file": "pay-bill.json", "secrets": {"pin": PIN}}
    headers = {"Authorization": f"Bearer {studio.token}"}
    started = page.request.post(f"{studio.origin}/api/runs", data=job, headers=headers)
    run = started.json()["id"]
    card = card_of(page, run)
    expect(card.locator(".labels")).to_contain_text("Signed in with")
    expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
    approve_button(card).click()
    await_status(desk, run, "completed")
    for screen, text in ((f"runs/{run}", "R-1001"), ("runs", "Completed"), ("phones", "Free")):
        page.goto(f"{studio.origin}/#/{screen}")
        expect(page.locator("main")).to_contain_text(text)
        replies.append(page.content())
    for part in ("report", "events"):
        answer = page.request.get(f"{studio.origin}/api/runs/{run}/{part}", headers=headers)
        assert answer.ok, f"{part}: {answer.status}"
        replies.append(answer.text())

    desk.wait_until("the end is told", lambda: "completed" in page.evaluate("heard.join()"))
    assert any("/screen" in reply and "Signed in with" in reply for reply in replies)
    assert not [it for it in [started.text(), *replies, *page.evaluate("heard")] if PIN in it]


CHECKS = [
    killing_studio_loses_nothing,
    markup_from_a_phone_stays_text,
    a_canary_secret_is_in_no_reply_or_event,
]
