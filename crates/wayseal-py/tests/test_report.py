"""The command's HTML report, in Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)<"


def test_the_report_works_offline_and_keeps_text_as_text(cli, folder):
    cli("simulate", "--out", "s", "--faults", "0.1", "--vehicles", "5", "--seconds", "4")
    Path("s/traffic.pcap").rename(HOSTILE)
    options = "--trust s/root.oer --certs s/certs --crl s/crl.oer --report out.html"
    cli("verify", *options.split(), HOSTILE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, events = browser.new_page(offline=True), []
        for event in ["request", "dialog", "console", "pageerror"]:
            page.on(event, lambda what: events.append(what))
        page.goto((folder / "out.html").as_uri())

        assert [event.url for event in events] == [page.url]
        assert HOSTILE in page.inner_text("main") and page.locator("script, img").count() == 0
        assert page.inner_text("#headline") == "160 frames: 144 valid, 16 failed."
        assert page.locator("#senders tr").count() == 6
        # Stale messages claim to be a minute old, which must not stretch a lifetime.
        assert " min" not in page.inner_text("#senders")
        assert page.locator(".failures td.number").count() == 16
        assert [chart.bounding_box()["height"] > 100 for chart in page.locator("svg").all()] == [
            True
        ] * 4
        assert page.locator(".map polyline").count() == 5
        assert "bad_signature" in page.inner_text("#problems")
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
