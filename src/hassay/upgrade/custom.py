"""Custom integrations, imported on both releases."""

import posixpath
import re
import tarfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.files import MEGABYTE, read_text
from hassay.base.wording import count
from hassay.client.frozen import Integration
from hassay.client.parallel import in_parallel
from hassay.client.process import EngineProcess, TimedOut
from hassay.diff.problems import Noticed, Seen
from hassay.environments.installer import InstallFailed
from hassay.environments.launcher import Launch
from hassay.ha.domains import PLATFORMS
from hassay.project.project import Project
from hassay.protocol import IntegrationSource
from hassay.protocol.imports import IMPORTING, Imported
from hassay.snapshot.reading.backup import MAX_UNPACKED_BYTES, backup_key, inside_backup
from hassay.source.nodes import Location
from hassay.source.problems import Problem, Skip
from hassay.upgrade.release import Release
from hassay.upgrade.usage import Usage

_FOLDER = "custom_components"
_LOADED = PLATFORMS | {"__init__", "config_flow"}
_SECONDS = 300  # for one integration
_UPDATE = "update the integration first, or wait until its author has"

Outcome = list[Imported] | str  # or why it could not be tried


class Importer:
    """An engine process that only imports, and for which nothing is compiled."""

    def __init__(self, release: Release) -> None:
        self._release, self.folder = release, release.environment.folder
        self._process: EngineProcess | None = None

    def launch(self) -> Launch:
        usual = self._release.environment.launch()
        return replace(usual, command=[*usual.command, IMPORTING])

    def install(self, requirements: list[str]) -> None:
        self._release.environment.install(requirements, wheels_only=True)

    def outcome(self, integration: Integration) -> Outcome:
        version, wanted = self._release.version, integration.requirements
        if any("://" in requirement for requirement in wanted):
            return "it requires a package by its address, and only published wheels are installed"
        try:
            packages = [str(self._release.environment.wheels(wanted))] if wanted else []
        except InstallFailed as error:
            why = " ".join(re.sub(r"[^ -~]", " ", error.output).split())
            is_conflict = "No solution" in why and not re.search("wheel|not found|no version", why)
            why = re.sub(r".*?cause: | hint: .*", "", why)
            if error.is_offline or not is_conflict:
                return f"its requirements cannot be installed from wheels on {version}: {why}"
            return [_of_manifest(f"its requirements conflict with the release's: {why}")]
        source = IntegrationSource(
            domain=integration.domain,
            folder=str(integration.folder),
            packages=packages,
            dependencies=list(integration.dependencies),
        )
        if not (self._process and self._process.is_alive):
            self._process = EngineProcess(self)
        try:
            return list(self._process.ask(IMPORTING, _SECONDS, source=source))
        except TimedOut:
            return f"importing it on {version} did not end within {_SECONDS} seconds"

    def close(self) -> None:
        if self._process:
            self._process.close()


class CustomIntegrations:
    def __init__(self, project: Project, usage: Usage, old: Release, new: Release) -> None:
        self._project, self._usage, self._old, self._new = project, usage, old, new
        self.skipped: list[Skip] = []
        self.compared: list[str] = []
        self.unjudged: set[str] = set()

    def compare(self) -> list[Seen]:
        integrations = list(self._readable())
        importers = Importer(self._old), Importer(self._new)
        try:
            old, new = in_parallel(lambda one: list(map(one.outcome, integrations)), importers, 2)
        finally:
            for importer in importers:
                importer.close()
        each = zip(integrations, old, new, strict=True)
        return [seen for outcomes in each for seen in self._judge(*outcomes)]

    def _readable(self) -> Iterator[Integration]:
        project = self._project
        live = (domain for domain in self._usage.places if domain and not self._old.has(domain))
        for domain in sorted({*project.custom_integrations, *live}):
            folder = project.folder / _FOLDER / domain
            if not (domain.isidentifier() and any(folder.glob("*.py"))):
                if not self._new.has(domain):
                    self._skip(domain, f"its code is not in {_FOLDER}")
                continue
            try:
                yield Integration.at(folder)
            except CannotRun as error:
                self._skip(domain, str(error))

    def _judge(self, integration: Integration, old: Outcome, new: Outcome) -> Noticed:
        domain = integration.domain
        for needed in integration.dependencies:
            if self._old.has(needed) and not self._new.has(needed):
                gone = _of_manifest(f"it depends on {needed}, which is removed")
                yield self._broken(domain, gone, [gone["module"]])
        if isinstance(old, str) or isinstance(new, str):
            self._skip(domain, old if isinstance(old, str) else str(new))
            return
        failed = {one["module"]: one for one in old if one["kind"] != "deprecation"}
        if failed:
            first = failed[min(failed, key=lambda module: module not in _LOADED)]
            why = f"it does not import on {self._old.version} either: {_cause(first)}"
            # Many ship a script or two that no home imports.
            self._skip(domain, why, _extent(failed), matters=not _LOADED.isdisjoint(failed))
        if "__init__" in failed:
            return
        self.compared.append(domain)
        known = {(one["file"], one["line"], _name_in(one)) for one in old}
        modules: dict[tuple[str, int, str], list[Imported]] = {}
        for one in new:
            if one["kind"] == "deprecation":
                if (one["file"], one["line"], name := _name_in(one)) not in known:
                    message = re.sub(r"(?i)[,.]? please (report|create).*", "", one["message"])
                    place = self._place(domain, one)
                    yield "deprecated-use", Problem(place, message, _UPDATE, subject=name)
            elif one["module"] not in failed:
                modules.setdefault((one["file"], one["line"], one["message"]), []).append(one)
        for one, *others in modules.values():
            # A home has the packages of every built-in integration, and this environment has not.
            if one["kind"] == "missing package" and not self._old.requires(one["message"]):
                self._skip(domain, f"on {self._new.version}, {_cause(one)}; a home may have it")
            else:
                yield self._broken(domain, one, [each["module"] for each in (one, *others)])

    def _broken(self, domain: str, seen: Imported, modules: list[str]) -> Seen:
        users, related = self._usage.consequences(domain)
        part = _extent(modules)
        message = (
            f"the custom integration {domain} fails on Home Assistant {self._new.version}{part}: "
            f"{_cause(seen)}{users}"
        )
        place = self._place(domain, seen)
        return "broken-integration", Problem(place, message, _UPDATE, related=related)

    def _place(self, domain: str, seen: Imported) -> Location:
        sources, path = (
            self._project.sources,
            self._project.folder / _FOLDER / domain / seen["file"],
        )
        name = sources.name(path)
        with suppress(CannotRun):  # then the finding quotes no line
            sources.shown[name] = read_text(path, name)
        line = sources.line(name, seen["line"])
        return Location(name, seen["line"], len(line) - len(line.lstrip()) + 1)

    def _skip(self, domain: str, why: str, part: str = "", matters: bool = True) -> None:
        self.skipped.append(Skip(f"the custom integration {domain}{part}", why))
        if matters:
            self.unjudged.add(domain)


def _of_manifest(message: str) -> Imported:
    return Imported(
        kind="failure", module="__init__", file="manifest.json", line=1, message=message
    )


def _extent(modules: Collection[str]) -> str:
    return "" if "__init__" in modules else f", in {count(len(modules), 'module')}"


def _cause(seen: Imported) -> str:
    is_package = seen["kind"] == "missing package"
    return f"the package {seen['message']} is not installed" if is_package else seen["message"]


def _name_in(deprecation: Imported) -> str:
    """What is deprecated, which stays the same when a release rewords its message."""
    name = re.search(r"\b\w+_\w+|\b[A-Z][a-z]+[A-Z]\w+|\b[A-Z]{3,}\b", deprecation["message"])
    return name[0] if name else deprecation["message"]


def unpack_code(backup: Path, into: Path) -> None:
    """A backup is opened without its custom code, which no other command reads."""
    room = MAX_UNPACKED_BYTES
    with inside_backup(backup, backup_key()) as (_, archive):
        for member in archive:
            name = posixpath.normpath(member.name)
            if not name.startswith(f"data/{_FOLDER}/") or not member.isfile() or ".pyc" in name:
                continue
            if (room := room - member.size - tarfile.RECORDSIZE) < 0:
                limit = MAX_UNPACKED_BYTES // MEGABYTE
                raise CannotRun(f"{backup}: its custom integrations are over {limit} MB in all")
            archive.extract(member.replace(name=name.removeprefix("data/")), into, filter="data")
