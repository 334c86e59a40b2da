"""Chromium, for the tests of pages. The fixtures `chromium` and `visit` are in conftest.py."""

import os
import re
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from playwright.sync_api import sync_playwright

from realhome import debian

PHONE, DESKTOP = 390, 1280
_FAULTS = Path(__file__).with_name("page_faults.js").read_text()


@contextmanager
def launched():
    flags = ["--disable-background-networking", "--no-proxy-server", "--disable-gpu"]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=debian("chromium", "chromium"), args=flags)
        yield browser
        browser.close()


@contextmanager
def visited(browser, path):
    """A tab that shows a file, and which must neither ask for anything else nor log an error."""
    page, complaints = browser.new_page(viewport={"width": DESKTOP, "height": 900}), []
    page.set_default_timeout(60_000)

    def note_request(request):
        if not (request.is_navigation_request() and request.url.startswith("file:")):
            complaints.append(f"asked for {request.url}")

    page.on("request", note_request)
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert not complaints, complaints


def without_policy(html):
    """The page's own policy would hide a fault in the escaping."""
    return re.sub(r"<meta http-equiv[^>]*>", "", html)


def assert_reads_well(page, name):
    """At both widths and in both schemes. HASSAY_SCREENSHOTS names a folder for their pictures."""
    for width, scheme in product((PHONE, DESKTOP), ("dark", "light")):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        if folder := os.environ.get("HASSAY_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}-{scheme}.png"), full_page=True)
        faults = page.evaluate(_FAULTS, scheme)
        assert not faults, f"{name} at {width} px, {scheme}: {faults}"
