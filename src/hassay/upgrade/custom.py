"""Custom integrations, imported on both releases."""

import posixpath
import re
import tarfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.files import MEGABYTE, read_text
from hassay.base.wording import count
from hassay.client.frozen import Integration
from hassay.client.parallel import in_parallel
from hassay.diff.problems import Noticed, Seen
from hassay.ha.domains import PLATFORMS
from hassay.project.project import Project
from hassay.protocol.imports import Imported, Kind
from hassay.snapshot.reading.backup import MAX_UNPACKED_BYTES, backup_key, inside_backup
from hassay.source.nodes import Location
from hassay.source.problems import Problem, Skip
from hassay.upgrade.importer import Importer, Outcome, of_manifest
from hassay.upgrade.release import Release
from hassay.upgrade.usage import Usage

_FOLDER = "custom_components"
_LOADED = PLATFORMS | {"__init__", "config_flow"}
_UPDATE = "update the integration first, or wait until its author has"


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
                    self._skip(domain, f"its code is not in {_FOLDER}; a backup has it")
                continue
            try:
                yield Integration.at(folder)
            except CannotRun as error:
                self._skip(domain, str(error))

    def _judge(self, integration: Integration, old: Outcome, new: Outcome) -> Noticed:
        domain = integration.domain
        gone = (d for d in integration.dependencies if self._old.has(d) and not self._new.has(d))
        found = [
            self._broken(domain, of_manifest(f"it depends on {name}, which is removed"))
            for name in gone
        ]
        if obstacle := old.obstacle or new.obstacle:
            self._skip(domain, obstacle)
            if new.refusal and not old.refusal:
                found.append(self._broken(domain, new.refusal))
        else:
            found += self._of_importing(domain, old, new)
        yield from found
        if all(rule != "broken-integration" for rule, _ in found):  # or it needs updating anyway
            yield from self._of_source(domain, old, new)

    def _of_importing(self, domain: str, old: Outcome, new: Outcome) -> Noticed:
        failed = {one["module"]: one for one in old.of("failure", "missing package")}
        if failed:
            first = failed[min(failed, key=lambda module: module not in _LOADED)]
            why = f"it does not import on {self._old.version} either: {_cause(first)}"
            # Many ship a script or two that no home imports.
            self._skip(domain, why, _extent(failed), matters=not _LOADED.isdisjoint(failed))
        if "__init__" in failed:
            return
        self.compared.append(domain)
        known = {(one["file"], one["line"], _name_in(one)) for one in old.of("deprecation")}
        for one in new.of("deprecation"):
            if (one["file"], one["line"], name := _name_in(one)) not in known:
                message = re.sub(r"(?i)[,.]? please (report|create).*", "", one["message"])
                problem = Problem(self._place(domain, one), message, _UPDATE, subject=name)
                yield "deprecated-use", problem
        modules: dict[tuple[str, int, str], list[Imported]] = {}
        for one in new.of("failure", "missing package"):
            if one["module"] not in failed:
                modules.setdefault((one["file"], one["line"], one["message"]), []).append(one)
        for one, *others in modules.values():
            # A home has the packages of every built-in integration, and this environment has not.
            if one["kind"] == "missing package" and not self._old.requires(one["message"]):
                self._skip(domain, f"on {self._new.version}, {_cause(one)}; a home may have it")
            else:
                yield self._broken(domain, one, [each["module"] for each in (one, *others)])

    def _of_source(self, domain: str, old: Outcome, new: Outcome) -> Noticed:
        """Names that the release has removed, where importing did not come to them."""
        kinds: tuple[Kind, ...] = ("missing import", "missing name")
        if old.refusal or not old.is_finished:
            return  # its source was not read there
        known = {(one["file"], one["line"]) for one in old.of(*kinds)}
        dead = {one["file"] for one in old.of("missing import")}
        for one in new.of(*kinds):
            if (one["file"], one["line"]) not in known and one["file"] not in dead:
                yield self._broken(domain, one, [one["module"]])

    def _broken(
        self, domain: str, seen: Imported, modules: Collection[str] = ("__init__",)
    ) -> Seen:
        users, related = self._usage.consequences(domain)
        is_latent, is_idle = seen["kind"] == "missing name", self._usage.is_idle(domain)
        release = f"Home Assistant {self._new.version}"
        fails = f"may fail on {release}" if is_latent else f"fails on {release}{_extent(modules)}"
        message = f"the custom integration {domain} {fails}: {_cause(seen)}{users}"
        problem = Problem(
            self._place(domain, seen),
            message + "; the home has not set it up" * is_idle,
            "delete it, or update it before you use it" if is_idle else _UPDATE,
            "warning" if is_latent or is_idle else None,
            related=related,
            cause=f"{domain} {seen['message']}",
        )
        return "broken-integration", problem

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


def _extent(modules: Collection[str]) -> str:
    return "" if "__init__" in modules else f", in {count(len(modules), 'module')}"


def _cause(seen: Imported) -> str:
    forms = {
        "missing package": "the package {} is not installed",
        "missing import": "{} is gone",
        "missing name": "{} is gone, so this line raises if it runs",
    }
    return forms.get(seen["kind"], "{}").format(seen["message"])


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
