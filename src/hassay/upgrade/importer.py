"""Has one release import a custom integration, with its requirements."""

import re
from dataclasses import replace
from typing import NamedTuple

from hassay.client.frozen import Integration
from hassay.client.process import EngineProcess, TimedOut
from hassay.environments.installer import InstallFailed
from hassay.environments.launcher import Launch
from hassay.protocol import IntegrationSource
from hassay.protocol.imports import IMPORTING, Imported, Kind
from hassay.upgrade.release import Release

_MANIFEST = "manifest.json"
_SECONDS = 300  # for one integration


class Outcome(NamedTuple):
    seen: list[Imported]
    obstacle: str | None = None  # why importing it shows nothing
    is_finished: bool = True

    @property
    def refusal(self) -> Imported | None:
        """A failure that is not in its code, such as a version that the release blocks."""
        return next((one for one in self.of("failure") if one["file"] == _MANIFEST), None)

    def of(self, *kinds: Kind) -> list[Imported]:
        return [one for one in self.seen if one["kind"] in kinds]


class Importer:
    """An engine process that only imports, and for which nothing is compiled."""

    def __init__(self, release: Release) -> None:
        self._release, self.folder = release, release.environment.folder
        self._process: EngineProcess | None = None

    def launch(self) -> Launch:
        usual = self._release.environment.launch()
        return replace(usual, command=[*usual.command, IMPORTING])

    def install(self, requirements: list[str]) -> None:
        for requirement in requirements:  # so that one with no wheel keeps no other out
            self._release.environment.install([requirement], wheels_only=True)

    def outcome(self, integration: Integration) -> Outcome:
        version, wanted = self._release.version, integration.requirements
        packages, obstacle = [], None
        try:
            if any("://" in requirement for requirement in wanted):
                obstacle = "it requires a package by its address, and only wheels are installed"
            elif wanted:
                packages = [str(self._release.environment.wheels(wanted))]
        except InstallFailed as error:
            why = " ".join(re.sub(r"[^ -~]", " ", error.output).split())
            is_conflict = "No solution" in why and not re.search("wheel|not found|no version", why)
            why = re.sub(r".*?cause: | hint: .*", "", why)
            if is_conflict and not error.is_offline:
                return Outcome(
                    [of_manifest(f"its requirements conflict with the release's: {why}")]
                )
            obstacle = f"its requirements cannot be installed from wheels on {version}: {why}"
        source = IntegrationSource(
            domain=integration.domain,
            folder=str(integration.folder),
            packages=packages,
            dependencies=list(integration.dependencies),
        )
        if not (self._process and self._process.is_alive):
            self._process = EngineProcess(self)
        try:
            return Outcome(list(self._process.ask(IMPORTING, _SECONDS, source=source)), obstacle)
        except TimedOut:
            why = f"importing it on {version} did not end within {_SECONDS} seconds"
            return Outcome([], why, is_finished=False)

    def close(self) -> None:
        if self._process:
            self._process.close()


def of_manifest(message: str) -> Imported:
    return Imported(kind="failure", module="__init__", file=_MANIFEST, line=1, message=message)
