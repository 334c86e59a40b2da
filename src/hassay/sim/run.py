"""Keeps a home running: answers the browser, takes in saved files and prints what happens."""

import time
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from typing import Any

from hassay.base.errors import CannotRun
from hassay.base.progress import Advance, Event, sent_to
from hassay.base.wording import some
from hassay.client.browsable import Address, BrowsableHome, address_on
from hassay.client.process import RequestRefused
from hassay.privacy.masking import mask_data
from hassay.protocol import Overlay
from hassay.protocol.sim import Answer, Dashboard, Question, Site
from hassay.report import progress
from hassay.report.text import as_data
from hassay.scenarios.run import told_safely
from hassay.sim.checking import Checker
from hassay.sim.files import Files, Reading, Stamps
from hassay.sim.inputs import inputs_now, refreshed
from hassay.sim.scenario_dashboard import scenario_dashboard

_TURN_SECONDS = 0.25
_CHECK_SECONDS = 15  # that the link waits for, so as to come after any errors


class _Afresh(Exception):
    """Only a new engine can run what was saved."""


class _Stopped(Exception):
    """From the browser."""


def simulate(files: Files, port: int, interval: float, show: Callable[[str], None]) -> None:
    """Until it is interrupted, or stopped from the browser. What it shows is masked."""
    with address_on(port) as address, closing(Checker()) as checker, sent_to(_unless_advance):
        Simulation(files, address, checker, interval, show).run()


def _unless_advance(event: Event) -> None:
    """The check's count of its own steps would come between the home's lines."""
    if not isinstance(event, Advance):
        progress.show(event)


class Simulation:
    _home: BrowsableHome
    _reading: Reading

    def __init__(
        self,
        files: Files,
        address: Address,
        checker: Checker,
        interval: float,
        show: Callable[[str], None],
    ) -> None:
        self._files, self._address, self._checker = files, address, checker
        self._interval, self._show = interval, show
        self._own_dashboard: list[Dashboard] = []
        self._not_found: list[str] = []
        self._checks_awaited: list[int] = []
        self._failure: str | None = None  # why the files on disk are not those that run

    def run(self) -> None:
        try:
            self._reading = self._read()
        except CannotRun:
            self._checker.has_verdict(None)
            self._tell_errors()
            raise
        logins: dict[str, Any] = {}
        while True:
            reading, scenario = self._reading, self._reading.scenario
            setting = Overlay(inputs=[], config={}, stores=logins)
            if scenario:
                setting |= {"inputs": inputs_now(scenario), "config": scenario.core_settings}
            self._basis = reading.basis
            subject = reading.integration[0] if reading.integration else reading.world
            assert subject
            with self._address.home(reading.environment, subject, setting) as self._home:
                self._start(setting, is_first=not logins)
                try:
                    self._keep_running()
                except _Afresh:
                    logins = self._home.stop()
                except _Stopped:
                    self._say("stopped from the browser")
                    return

    def _start(self, setting: Overlay, is_first: bool) -> None:
        home, reading, inputs = self._home, self._reading, setting["inputs"]
        if reading.scenario:
            self._own_dashboard = [scenario_dashboard([], inputs, reading.adapter)]
        home.serve(self._site(), self._address.token)
        if reading.scenario and (failure := self._start_scenario(inputs)):
            if is_first:
                raise CannotRun(failure)
            self._say(f"error: {failure}")
        if is_first:
            deadline = time.monotonic() + _CHECK_SECONDS
            while not self._checker.is_idle and time.monotonic() < deadline:
                home.wait(_TURN_SECONDS)
            self._tell_what_happened()
            self._tell_errors()
            self._tell_what_is_lacking()
            self._show("Home Assistant is running. Open this link; Ctrl-C stops it.")
            self._show(self._address.link)
        else:
            self._say("started afresh")

    def _start_scenario(self, inputs: list[dict[str, Any]]) -> str | None:
        """An integration's entities are known only once it has started."""
        home, reading = self._home, self._reading
        try:
            if reading.integration:
                home.add_entry(*reading.integration)
            outcome = home.outcome(patience=2)
        except RequestRefused as refusal:
            if refusal.ended:
                raise
            return told_safely(str(refusal), [], reading.scenario)
        given = {state["entity_id"] for state in inputs}
        made = reading.world["definitions"] if reading.world else outcome["states"]
        outputs = [one for n, one in outcome["states"].items() if n in made and n not in given]
        self._own_dashboard = [scenario_dashboard(outputs, inputs, reading.adapter)]
        home.take_in(None, self._site())
        failure = outcome["failure"]
        return failure and told_safely(failure, outcome["logged"], reading.scenario)

    def _keep_running(self) -> None:
        home, latest = self._home, self._stamps
        refresh_due = look_due = time.monotonic()
        refresh_due += self._interval
        while True:
            questions = home.attend(_TURN_SECONDS)
            self._tell_what_happened()
            for question in questions:
                self._answer(question)
            self._tell_errors()
            self._answer_checks(0)
            if (now := time.monotonic()) >= look_due:
                before, latest = latest, self._files.stamps()
                # A large repository is looked at less often, so that watching it stays cheap.
                look_due = now + 10 * (time.monotonic() - now)
                if latest == before != self._stamps:  # they have stopped changing
                    self._carry_out(self._take_in_files())
            if (scenario := self._reading.scenario) and now >= refresh_due:
                refresh_due = now + self._interval
                home.set(refreshed(scenario))

    def _answer(self, question: Question) -> None:
        subject, number = question["subject"], question["number"]
        if subject == "notice":
            self._say(question["text"])
        elif subject == "save":
            self._home.answer(number, Answer(errors=self._refusal_to_save(question)))
        elif subject == "stop":
            self._home.answer(number, Answer())
            raise _Stopped
        else:
            restart_for = self._take_in_files()
            if subject == "check" and (self._files.project or not self._failure):
                self._checks_awaited.append(number)
            elif self._failure:
                self._home.answer(number, Answer(errors=f"Nothing was loaded: {self._failure}"))
            else:
                self._home.answer(number, Answer())
                restart_for = restart_for or ("as asked" if subject == "restart" else None)
            self._carry_out(restart_for)

    def _answer_checks(self, within: float | None) -> None:
        while self._checks_awaited and self._checker.has_verdict(within):
            verdict = self._checker.verdict(does_load=not self._failure)
            if self._failure:
                verdict.setdefault("errors", self._failure)
            self._home.answer(self._checks_awaited.pop(), verdict)

    def _take_in_files(self) -> str | None:
        """Reloads what can be. Gives what needs a restart, which drops the browser's requests."""
        if self._files.stamps() == self._stamps:
            return None
        earlier, self._failure = self._failure, None
        try:
            reading = self._read()
        except CannotRun as error:
            self._failure = self._reading.masked(str(error))
            if self._failure != earlier:
                self._say(f"not loaded, so the home runs as it was: {self._failure}")
            return None
        is_new_basis = reading.basis != self._reading.basis
        self._reading = reading
        self._tell_what_is_lacking()
        if is_new_basis:
            return "for the saved files"
        change = self._home.take_in(reading.world, self._site())
        if change["reloaded"]:
            self._say(f"reloaded {some(change['reloaded'])}")
        for failure in change["failed"]:
            self._say(f"error: {failure}")
        return (
            f"for a change to {some(change['needs_restart'])}" if change["needs_restart"] else None
        )

    def _carry_out(self, restart_for: str | None) -> None:
        if not restart_for:
            return
        self._answer_checks(None)
        self._tell_what_happened()
        self._say(f"restarting, {restart_for}")
        if self._reading.basis != self._basis or self._reading.integration:
            raise _Afresh
        self._home.restart(0)
        self._say("restarted")

    def _read(self) -> Reading:
        """A file that is saved meanwhile is read again."""
        before = self._files.stamps()
        try:
            return self._files.read()
        finally:
            self._stamps: Stamps = self._files.stamps() | before
            if self._files.project:
                self._checker.start(self._files.project)

    def _site(self) -> Site:
        site = self._reading.site.copy()
        site["dashboards"] = site["dashboards"] + self._own_dashboard
        return site

    def _refusal_to_save(self, question: Question) -> str:
        where = self._place(question["node"]) or f"{question['text']}s.yaml or a package"
        self._say(f"refused: hassay sim never writes your files. Make this change in {where}.")
        return self._reading.masked(
            f"hassay sim never writes your files. Make this change in {where}: it takes effect "
            "as you save the file. Edit in YAML, in this page's menu, gives the text to copy."
        )

    def _tell_what_happened(self) -> None:
        home, lines = self._home, []
        for call in home.calls:
            words = [call["action"], ", ".join(call["entity_id"]), as_data(mask_data(call["data"]))]
            cause = ", ".join(filter(None, (call["source"], self._place(call["node"]))))
            words.append(f"by {cause}" if cause else "")
            lines.append((call["time"], " ".join(filter(None, words))))
        for error in home.errors:
            words = ["error", self._place(error["node"]), error["text"]]
            lines.append((error["time"], ": ".join(filter(None, words))))
        for moment, text in sorted(lines, key=lambda line: line[0]):
            self._show(f"{moment[11:19]} {self._reading.masked(text)}")
        home.calls.clear()
        home.errors.clear()

    def _tell_errors(self) -> None:
        for line in self._checker.news():
            self._show(line)

    def _tell_what_is_lacking(self) -> None:
        for line in self._reading.not_found:
            if line not in self._not_found:
                self._show(self._reading.masked(line))
        self._not_found = self._reading.not_found

    def _place(self, number: int | None) -> str:
        if number is None or number < 0:  # it is of files that have since been saved
            return ""
        return str(self._reading.table.nodes[number].location)

    def _say(self, text: str) -> None:
        """With the home's time of day, as a call has."""
        now = datetime.now(self._home.now.tzinfo)
        self._show(f"{now:%H:%M:%S} {self._reading.masked(text)}")
