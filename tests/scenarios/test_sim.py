import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from realhome import debian, eventually
from scenario_support import contents
from support import EXAMPLE, hassay

STATE = "id => document.querySelector('home-assistant').hass.states[id]"


@pytest.fixture
def page():
    flags = ["--disable-background-networking", "--no-proxy-server"]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=debian("chromium", "chromium"), args=flags)
        expect.set_options(timeout=90_000)
        yield browser.new_page()
        browser.close()


@contextmanager
def sim(scratch, *arguments):
    """Gives the process and its link; checks that Ctrl-C leaves nothing behind."""
    command = [sys.executable, "-m", "hassay", "sim", *map(str, arguments)]
    variables = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as process:
        try:
            assert "is running" in process.stdout.readline()
            link = process.stdout.readline().strip()
            yield process, link
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert not list(scratch.glob("hassay-*"))
    with socket.socket() as client:
        assert client.connect_ex(("127.0.0.1", urlsplit(link).port))


def test_a_scenario_is_browsable_and_kept_current(page, sunny, tmp_path_factory):
    def first_price():
        forecast = page.evaluate(STATE, "sensor.import_price")["attributes"]["forecast"]
        return datetime.fromisoformat(forecast[0]["time"])

    before = contents(sunny)
    with sim(tmp_path_factory.mktemp("sim"), sunny, "--interval", 2) as (_, link):
        origin = link.partition("/hassay-login")[0]
        assert origin.startswith("http://127.0.0.1:")
        assert page.request.get(f"{link}x").status == 401
        assert page.request.get(f"{origin}/api/states").status == 401
        assert page.request.post(f"{origin}/api/onboarding/users").status in (401, 403, 404, 405)
        page.goto(link)
        for name, value in (("Plan status", "success"), ("Battery charge", "20.0%")):
            row = page.locator("hui-sensor-entity-row").filter(has_text=name)
            expect(row).to_contain_text(value)
        first = first_price()  # captured ten minutes before the scenario's start
        assert 590 < (datetime.now(UTC) - first).total_seconds() < 660
        assert eventually(lambda: first_price() > first, 30)

        with socket.create_server(("127.0.0.1", 0)) as elsewhere:
            url = f"http://127.0.0.1:{elsewhere.getsockname()[1]}/"
            refusal = """url => new Promise(done => {
                document.addEventListener('securitypolicyviolation', e => done(e.blockedURI));
                setTimeout(done, 20000); fetch(url).catch(() => {})})"""
            assert page.evaluate(refusal, url) == url
    assert contents(sunny) == before


def test_a_configurations_dashboard_can_be_clicked(page, tmp_path):
    with sim(tmp_path, EXAMPLE) as (process, link):
        page.goto(link)
        tile = page.locator("hui-tile-card").filter(has_text="Porch")
        expect(tile).to_contain_text("Off")
        expect(page.locator("hui-entity-badge").first).to_contain_text("Home")
        tile.locator("ha-tile-icon").click()
        assert eventually(lambda: page.evaluate(STATE, "light.porch")["state"] == "on", 30)
        assert any(line.strip().endswith("light.porch") for line in process.stdout)


def test_a_port_in_use_is_refused(sunny):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = hassay("sim", sunny, "--port", taken.getsockname()[1])
    assert done.status == 2 and "choose another with --port" in done.err
