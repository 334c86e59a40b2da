"""`hassay sim` as a user runs it, with a browser on its link."""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect

from realhome import eventually

_HASS = "document.querySelector('home-assistant')?.hass"
expect.set_options(timeout=90_000)


class Sim:
    def __init__(self, process, page):
        self.process, self.page, self.lines, self._read = process, page, [], 0
        threading.Thread(target=lambda: [*map(self.lines.append, process.stdout)]).start()
        self.link = self.prints("/hassay-login?token=", 900).strip()
        self.origin = self.link.partition("/hassay-login")[0]
        page.goto(self.link)
        self.holds("hass.config")

    def prints(self, text, seconds=120):
        """The first such line since `forget`."""

        def found():
            has_ended = self.process.poll() is not None
            line = next((line for line in self.lines[self._read :] if text in line), None)
            assert line or not has_ended, "".join(self.lines)
            return line

        try:
            return eventually(found, seconds)
        except AssertionError:
            raise AssertionError(f"no {text!r} in:\n" + "".join(self.lines)) from None

    @property
    def printed(self):
        return "".join(self.lines[self._read :])

    def forget(self):
        self._read = len(self.lines)

    def ask(self, expression, given=None):
        """JavaScript, with the frontend's own `hass`. A refusal gives its message."""
        return self.page.evaluate(
            f"""async given => {{ const hass = {_HASS};
            try {{ return await ({expression}) }}
            catch (error) {{ return error.body?.message ?? error.body ?? error.message }} }}""",
            given,
        )

    def holds(self, expression):
        check = f"() => {{ const hass = {_HASS}; return hass?.connected && ({expression}) }}"
        self.page.wait_for_function(check, polling=100)

    def shows(self, entity_id, state):
        self.holds(f"hass.states['{entity_id}']?.state === '{state}'")

    def call(self, action, **data):
        domain, service = action.split(".")
        return self.send("call_service", domain=domain, service=service, service_data=data)

    def send(self, kind, **fields):
        return self.ask("hass.callWS(given)", {"type": kind, **fields})

    def go(self, path):
        """As a link within the frontend does, which spares loading it again."""
        self.page.evaluate(
            """path => { history.pushState(null, "", path);
            dispatchEvent(new CustomEvent("location-changed")) }""",
            path,
        )

    @contextmanager
    def restarting(self, done="restarted"):
        """Waits, afterwards, until the browser is talking to the new Home Assistant."""
        self.forget()
        self.ask("hass.connection.addEventListener('ready', () => window.isBack = true)")
        self.ask("window.isBack = false")
        yield
        self.prints(done)
        self.holds("window.isBack")


@contextmanager
def running(browser, scratch, *arguments):
    """Checks that its end leaves nothing behind."""
    command = [sys.executable, "-m", "hassay", "sim", *map(str, arguments)]
    variables = {**os.environ, "TMPDIR": str(scratch)}
    with (
        browser.new_context(reduced_motion="reduce", service_workers="block") as context,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as process,
    ):
        context.set_default_timeout(90_000)
        try:
            sim = Sim(process, context.new_page())
            yield sim
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
    assert process.returncode == 0
    assert not list(scratch.glob("hassay-*"))
    with socket.socket() as client:
        assert client.connect_ex(("127.0.0.1", urlsplit(sim.link).port))
