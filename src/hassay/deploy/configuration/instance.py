"""The live instance during a deploy: check, wait, activate, verify."""

import re
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from hassay.base.errors import CannotRun
from hassay.base.wording import some
from hassay.deploy.configuration.activation import ROUTINE_DOMAINS, Activation
from hassay.deploy.session import Session, Stopped
from hassay.deploy.target.folder import Target
from hassay.ha.domains import domain_of
from hassay.live.dashboards import Dashboards
from hassay.live.home import ApiError, LiveHome, ailment
from hassay.live.shell import ShellFailed
from hassay.live.web import Unreachable
from hassay.project.inventory import Inventory

_POLL_SECONDS = 0.5
_SUPERVISOR_BUSY = "Another job is running"


class Instance:
    """It uses Home Assistant's API where that answers, and the target's commands otherwise."""

    def __init__(self, session: Session, target: Target, status: Collection[str]) -> None:
        self._session, self._target, self._status = session, target, status
        self._home, self._settings = session.home, session.deploy
        self._warnings: set[str] | None = None
        self._unavailable: set[str] = set()
        self._broken_before: set[str] = set()  # YAML dashboards
        self._broken: dict[str, ApiError] = {}

    def note_how_it_stands(self) -> None:
        """Faults that the home has already are not this deploy's."""
        if self._home and not self._session.trouble:
            result = self._home.check_config(self._settings.timeout)
            self._warnings = None if result.get("errors") else set(_warnings(result))
            self._unavailable = {s["entity_id"] for s in _routines(self._home) if _is_down(s)}
            self._broken_before = set(Dashboards(self._home).load_yaml(afresh=False))

    def check(self, unloaded: Collection[str] = ()) -> None:
        """It cannot judge `unloaded`, the custom integrations whose code it has yet to read."""
        if self._home and self._session.config:
            result = self._home.check_config(self._settings.timeout)
            # Home Assistant only warns of an integration that it will refuse to set up.
            found, known = _warnings(result), self._warnings
            new = [] if known is None else [found[key] for key in found.keys() - known]
            new = [line for line in new if not any(_names(line, domain) for domain in unloaded)]
            if faults := result.get("errors") or "\n".join(new):
                raise Stopped(f"The target's configuration check failed:\n{faults}")
        elif "can-check" in self._status:
            try:
                self._target.run("check", self._settings.check_command or "")
            except ShellFailed as error:
                raise Stopped(f"The target's configuration check failed:\n{error.output}") from None
        else:
            self._session.say("skipped: the target's own check: set deploy.check_command")
            return
        self._session.say("The target's configuration check passed")

    def wait_for_runs(self, activation: Activation, seconds: int) -> None:
        if not self._home or self._session.trouble:
            return
        deadline, announced = time.monotonic() + seconds, False
        while busy := [
            state["entity_id"]
            for state in _routines(self._home)
            if state["attributes"].get("current") and activation.cuts_short(state["entity_id"])
        ]:
            if time.monotonic() >= deadline:
                raise Stopped(
                    f"Still running after {seconds} s, and would be cut short: {some(busy, 20)}.\n"
                    "Deploy later, give --wait more time, or give --interrupt."
                )
            if not announced:
                self._session.say(f"Waiting up to {seconds} s for {some(busy, 20)}")
                announced = True
            time.sleep(_POLL_SECONDS * 2)

    def activate(self, activation: Activation) -> bool:
        """False where there is no way to do it from here."""
        if not activation:
            return True
        if activation.restart_for or not (home := self._answering()):
            return self._restart_when_free()
        if activation.reloads:
            self._session.say(f"Calling {', '.join(activation.reloads)}")
        for action in activation.reloads:
            home.call(action, self._settings.timeout)
        if activation.rereads_dashboards:
            self.reread_dashboards()
        return True

    def reread_dashboards(self) -> None:
        if self._home and not self._session.trouble:
            self._broken = Dashboards(self._home).load_yaml(afresh=True)

    def _restart_when_free(self) -> bool:
        """The Supervisor is busy until it has seen the last start finish, and during an update."""
        deadline, was_refused = time.monotonic() + self._target.restart_patience, False
        while True:
            try:
                is_done = self._restart((lambda _: None) if was_refused else self._session.say)
                # Its other job can take the API away for a while.
                if is_done or not was_refused or time.monotonic() > deadline:
                    return is_done
            except (ApiError, ShellFailed) as error:
                if _SUPERVISOR_BUSY not in str(error) or time.monotonic() > deadline:
                    raise
                if not was_refused:
                    patience = self._target.restart_patience
                    self._session.say(f"The Supervisor is busy; trying for up to {patience} s")
                was_refused = True
            time.sleep(_POLL_SECONDS * 4)

    def _restart(self, say: Callable[[str], None]) -> bool:
        if home := self._answering():
            say("Restarting Home Assistant")
            try:
                home.restart(self._settings.timeout)
                return True
            except ApiError:
                # It will not restart into files that fail its check, as restored ones may.
                if "can-restart" not in self._status or not self._session.trouble:
                    raise
        if "can-restart" not in self._status:
            return False
        say("Restarting Home Assistant with the target's command")
        self._target.run("restart", self._settings.restart_command or "")
        return True

    def wait_until_running(self) -> dict[str, Any] | None:
        """Its configuration, or None where there is no URL and token to ask with."""
        deadline = time.monotonic() + self._settings.timeout
        while self._home:
            with suppress(Unreachable):
                config = self._home.config()
                if config.get("state") == "RUNNING":
                    if problem := ailment(config):
                        raise Stopped(f"Home Assistant {problem}")
                    return config
            if time.monotonic() > deadline:
                raise Unreachable(f"Home Assistant is not running after {self._settings.timeout} s")
            time.sleep(_POLL_SECONDS)
        return None

    def verify(self, activation: Activation, inventory: Inventory) -> None:
        config = self.wait_until_running()
        if not self._home or config is None:
            self._session.say("skipped: verification: it needs the home's URL and HA_TOKEN")
            return
        if not self._session.trouble:
            loaded = set(self._session.config["components"] if self._session.config else ())
            expected = activation.domains & (loaded | activation.added)
            if missing := sorted(expected - set(config["components"])):
                raise Stopped(f"Home Assistant could not set up {some(missing)}")
            states, defined = _routines(self._home), inventory.defined
            if activation.restart_for or "automation.reload" in activation.reloads:
                _require_present(inventory, states)
            # One that the change deletes lingers, as unavailable and restored.
            down = {
                state["entity_id"]
                for state in states
                if _is_down(state)
                and (state["entity_id"] in defined or not state["attributes"].get("restored"))
            }
            if newly := sorted(down - self._unavailable):
                raise Stopped(f"Newly unavailable: {some(newly, 20)}")
            for url_path in sorted(self._broken.keys() - self._broken_before):
                raise Stopped(f"/{url_path} no longer loads: {self._broken[url_path]}")
        self._session.say("Home Assistant is running")

    def _answering(self) -> LiveHome | None:
        with suppress(CannotRun):
            if self._home and self._home.config():
                return self._home
        return None


def _routines(home: LiveHome) -> list[dict[str, Any]]:
    return [s for s in home.ask("get_states") if domain_of(s["entity_id"]) in ROUTINE_DOMAINS]


def _require_present(inventory: Inventory, states: list[dict[str, Any]]) -> None:
    live_ids = {state["attributes"].get("id") for state in states}
    disabled = {name for name, entry in inventory.registry.items() if entry.get("disabled_by")}
    absent = [
        entity_id
        for entity_id, definition in inventory.defined.items()
        if definition.domain == "automation" and entity_id not in disabled
        if definition.unique_id and not definition.node["id"].secret
        if definition.unique_id not in live_ids
    ]
    if absent:
        raise Stopped(
            f"Home Assistant did not load {some(absent)}. Is deploy.folder this home's folder?"
        )


def _is_down(state: dict[str, Any]) -> bool:
    return bool(state["state"] == "unavailable")


def _names(warning: str, domain: str) -> bool:
    return bool(re.search(rf"['.]{re.escape(domain)}'|error: {re.escape(domain)} ", warning))


def _warnings(result: dict[str, Any]) -> dict[str, str]:
    """By their text without the place, which an edit above them moves."""
    lines = (result.get("warnings") or "").splitlines()
    return {re.sub(r" at [^,]+, line \d+", "", line): line for line in lines}
