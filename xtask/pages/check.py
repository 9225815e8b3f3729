"""Opens the pages that `cargo xtask pages` has made in the current folder, as a reader would.

Usage: check.py CHROMIUM MARKUP [SCREENSHOTS]. The steps that the inspector offers go to steps.json.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

CHROMIUM, MARKUP, *SCREENSHOTS = sys.argv[1:]
SCHEMES: list[Literal["light", "dark"]] = ["light", "dark"]


def markup_stays_text(page: Page) -> None:
    assert MARKUP in (page.locator("main").text_content() or "")
    expect(page.locator("#injected")).to_have_count(0)
    expect(page.locator("script")).to_have_count(1)


def target_is_outlined(visit: Locator) -> None:
    target, screen = visit.locator(".target"), visit.locator("svg.phone")
    expect(target).to_be_visible()
    expect(target).not_to_have_css("stroke", "none")
    inner, outer = target.bounding_box(), screen.bounding_box()
    assert inner and outer
    assert outer["y"] < inner["y"] < inner["y"] + inner["height"] < outer["y"] + outer["height"]


def failure(page: Page) -> None:
    card = page.locator('.run[data-status="failed"] .failure')
    expect(card.locator(".expected")).to_contain_text("Total 42.00")
    expect(card.locator(".found")).to_contain_text("Total 420.00")
    expect(card.locator("svg.phone")).to_be_visible()
    assert page.locator("#gallery image").count() > 1, "the steps have no screenshots"


def runs(page: Page) -> None:
    shown = page.locator("#runs tbody tr:visible")
    expect(shown).to_have_count(3)
    page.locator("#filter").fill("electricity")
    expect(shown).to_have_count(1)
    shown.locator("a").click()
    run = page.locator(".run:visible")
    expect(run).to_have_attribute("data-status", "completed")
    expect(run.locator('.event[data-event="Approved"]')).to_be_visible()
    visit = run.locator('.visit[data-step="pay"]')
    visit.locator("summary.row").click()
    target_is_outlined(visit)
    markup_stays_text(page)

    page.go_back()
    page.locator("#filter").fill("")
    page.locator("#status-filter").select_option("failed")
    expect(shown).to_have_count(2)
    page.locator("#status-filter").select_option("")


def inspector(page: Page) -> None:
    markup_stays_text(page)
    offered = page.locator("#panel .step[data-tool] pre")
    steps = []
    for element in page.locator(".element").all():
        element.click()
        steps += [json.loads(text) for text in offered.all_text_contents()]
    Path("steps.json").write_text(json.dumps(steps), encoding="utf-8")
    expect(page.locator("#injected")).to_have_count(0)

    page.locator("#filter").fill("pay now")
    button = page.locator(".element:visible")
    expect(button).to_have_count(1)
    number = button.get_attribute("data-element")
    page.locator("#filter").fill("")
    page.locator(".element").first.click()
    page.locator(f'.area[data-element="{number}"]').click()
    tap = page.locator('#panel .step[data-tool="tap"]')
    tap.locator(".copy").click()
    expect(tap.locator(".copy")).to_have_text("Copied")
    copied: str = page.evaluate("navigator.clipboard.readText()")
    Path("tap.json").write_text(copied, encoding="utf-8")


def long(page: Page) -> None:
    visits = page.locator(".visit")
    expect(visits).to_have_count(10_000)
    visits.last.locator("summary").click()
    expect(visits.last.locator(".detail")).to_be_visible()


def try_page(browser: Browser, check: Callable[[Page], None]) -> None:
    name = check.__name__
    errors: list[str] = []
    page = browser.new_page(
        viewport={"width": 1180, "height": 1130},
        permissions=["clipboard-read", "clipboard-write"],
    )
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda said: errors.append(said.text))
    page.on("request", lambda request: errors.append(request.url))
    address = Path(f"{name}.html").resolve().as_uri()
    began = time.monotonic()
    page.goto(address)
    loaded = time.monotonic() - began
    check(page)
    assert errors == [address], f"{name}.html logged or fetched {errors}"
    for folder in SCREENSHOTS:
        for scheme in SCHEMES:
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=Path(folder, f"{name}-{scheme}.png"))
    page.close()
    print(f"ok {name}.html, loaded in {loaded:.2f} s")


def main() -> None:
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        for check in (failure, runs, inspector, long):
            try_page(browser, check)


if __name__ == "__main__":
    main()
