"""What every step of a deploy shares: the repository, the target, the home, and the output."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from click import unstyle

from hassay.base.errors import CannotRun
from hassay.base.progress import Output, emit
from hassay.deploy.checkout.payload import Payload
from hassay.deploy.checkout.repository import Repository
from hassay.deploy.live_secrets import LiveSecrets
from hassay.deploy.target.folder import Target
from hassay.live.home import LiveHome, NotConfigured, ailment
from hassay.live.shell import Shell, open_shell
from hassay.live.web import Unreachable
from hassay.privacy.masking import mask
from hassay.project.settings import SETTINGS_FILE, Settings, read_settings

PARTS = ("ha", "lovelace", "grafana")


class Stopped(Exception):
    """The deploy found a problem, as against being unable to run."""


class Session:
    def __init__(self, root: Path, stack: ExitStack, settings: Settings | None = None) -> None:
        self.repository = Repository(root)
        self.settings = settings or read_settings(self.repository.root)
        self.deploy = self.settings.deploy
        self._stack = stack
        self.home: LiveHome | None = None  # set where there is a URL and a token
        self.config: dict[str, Any] | None = None  # set where the home answers
        self.trouble: str | None = None  # why the home's API cannot be relied on

    def say(self, text: str) -> None:
        emit(Output(mask(unstyle(text))))

    def read_secrets(self, payload: Payload | None) -> LiveSecrets:
        """Home Assistant's messages quote secrets, so they are masked from here on."""
        return LiveSecrets(self.target("ha"), payload)

    def find_home(self) -> None:
        try:
            self.home = LiveHome.find(None, self.deploy.url)
            self.config = self.home.config()
        except (NotConfigured, Unreachable) as error:
            self.trouble = str(error)
        else:
            problem = ailment(self.config)
            self.trouble = problem and f"{self.home.url} {problem}"

    def shell(self, part: str) -> Shell:
        host = os.environ.get("HA_SSH", "").strip() or self.deploy.ssh
        if part == "grafana":
            host = self.deploy.grafana.ssh or host
        return self._stack.enter_context(open_shell(host, self.deploy.ssh_options))

    def target(self, part: str) -> Target:
        shell = self.shell(part)
        key, folder = "deploy.folder", self.deploy.folder or ("/config" if shell.host else None)
        if part == "grafana":
            key, folder = "deploy.grafana.folder", self.deploy.grafana.folder
        if not folder:
            wanted = key if part == "grafana" else f"deploy.ssh (or HA_SSH), or a local {key}"
            raise CannotRun(f"{SETTINGS_FILE}: there is nowhere to deploy to; set {wanted}")
        if not shell.host:
            path = (self.repository.root / Path(folder).expanduser()).resolve()
            if path in (self.repository.root, self.repository.root / self.settings.paths.config):
                raise CannotRun(f"{SETTINGS_FILE}: {key} is the repository itself")
            folder = str(path)
        elif not folder.startswith("/"):
            raise CannotRun(f"{SETTINGS_FILE}: {key} must start with /, as /config does")
        return Target(shell, folder, part, self.deploy)

    def settled(self, target: Target, *, may_write: bool) -> set[str]:
        """The target's status, once whatever an earlier deploy left open is dealt with."""
        status = target.status()
        if "busy" in status:
            raise CannotRun(
                f"{target}: another deploy is under way. If it was cut off, the target undoes it "
                f"within {self.deploy.confirm_within} s."
            )
        if "abandoned" in status:
            if not may_write:
                raise CannotRun(f"{target}: a deploy broke off; deploy or --rollback clears it up")
            notes = target.run("recover").decode(errors="replace")
            self.say(f"Cleared up a deploy that broke off. {notes}".strip())
            return target.status()
        return status


@contextmanager
def open_session(root: Path, settings: Settings | None = None) -> Iterator[Session]:
    with ExitStack() as stack:
        yield Session(root, stack, settings)
