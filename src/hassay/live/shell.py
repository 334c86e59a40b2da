"""Shell scripts on another host, through the system's `ssh`, or on this one."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hassay.base.errors import CannotRun
from hassay.privacy.masking import CREDENTIALS

ADD_ON_USER = (
    "On the Advanced SSH & Web Terminal add-on, set its ssh.username to root, and connect as root."
)
# The first value of an option wins, so nothing that follows can turn these off.
_FIXED = ("BatchMode=yes", "StrictHostKeyChecking=yes", "RequestTTY=no", "RemoteCommand=none")
_DEFAULTS = ("ConnectTimeout=15", "ServerAliveInterval=10", "ServerAliveCountMax=3")
# Login scripts print greetings; what counts follows this line.
_START = "--hassay--"


class ShellFailed(CannotRun):
    def __init__(self, place: str, output: str) -> None:
        self.output = output.strip()
        super().__init__(f"{place}: {self.output or 'a command failed with no message'}")


class Disconnected(CannotRun):
    """The command may or may not have run."""


class Shell:
    def __init__(self, host: str | None = None, options: Sequence[str] = ()) -> None:
        self.host = host
        self._options = options

    def run(self, script: str, *arguments: str, stdin: bytes = b"", timeout: float = 300) -> bytes:
        """What the script prints. Arguments reach it as text, whatever they hold."""
        command = ["sh", "-c", f"echo {_START}\n{script}", "hassay", *arguments]
        if self.host:
            options = [*_as_options(_FIXED), *self._options, *_as_options(_DEFAULTS)]
            command = ["ssh", *options, "--", self.host, shlex.join(command)]
        place = self.host or "this machine"
        try:
            done = subprocess.run(
                command,
                input=stdin,
                capture_output=True,
                timeout=timeout,
                env={name: text for name, text in os.environ.items() if name not in CREDENTIALS},
                check=False,
            )
        except FileNotFoundError:
            raise CannotRun(f"{command[0]} is not installed") from None
        except subprocess.TimeoutExpired:
            raise Disconnected(f"{place}: no answer within {timeout:g} s") from None
        _, started, output = done.stdout.partition(f"{_START}\n".encode())
        errors = done.stderr.decode(errors="replace").strip()
        if self.host and (done.returncode == 255 or not started):
            if "Host key verification failed" in errors:
                errors = (
                    "its host key is unknown or has changed. Compare it with the host's own, "
                    "then add it to ~/.ssh/known_hosts or HA_SSH_KNOWN_HOSTS"
                )
            elif "Permission denied (" in errors and "root@" in self.host:
                errors += f"\n{ADD_ON_USER}"
            raise Disconnected(f"SSH to {place} failed: {errors or 'the connection was lost'}")
        if done.returncode:
            raise ShellFailed(place, errors)
        return output


@contextmanager
def open_shell(host: str | None, options: Sequence[str]) -> Iterator[Shell]:
    """CI holds its key and the host's in variables; `ssh` wants files."""
    with TemporaryDirectory(prefix="hassay-ssh-") as folder:
        files = []
        for variable, option in (
            ("HA_SSH_KEY", "IdentityFile"),
            ("HA_SSH_KNOWN_HOSTS", "UserKnownHostsFile"),
        ):
            if host and (lines := os.environ.get(variable, "").strip().splitlines()):
                path = Path(folder, variable)
                path.touch(0o600)
                path.write_text("\n".join(lines) + "\n", encoding="utf-8")
                files.append(f'{option}="{path}"')
                if option == "IdentityFile":  # an agent's keys would use up the server's tries
                    files.append("IdentitiesOnly=yes")
        yield Shell(host, [*_as_options(files), *options])


def _as_options(settings: Sequence[str]) -> list[str]:
    return [word for setting in settings for word in ("-o", setting)]
