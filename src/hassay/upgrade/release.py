"""One release's own files, read as text. So a release newer than hassay's facts is known too."""

import json
import re
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

from hassay.environments.environment import Environment
from hassay.ha import tables
from hassay.ha.domains import names
from hassay.ha.facts import Facts, facts_for

_VERSION = re.compile(r"\b20\d\d\.\d{1,2}\b")
_FILLER = names("action call deprecated deprecation service")  # in the key of a repair issue


class Release:
    def __init__(self, version: str, python: str | None) -> None:
        self.version = version
        self.environment = Environment(version, python)
        self._packages = next(self.environment.folder.glob("lib/python*/site-packages"))
        self._components = self._packages / "homeassistant" / "components"

    @property
    def facts(self) -> Facts:
        """Of its own month, since a beta has that month's removals already."""
        month = tables.numbers(self.version)[:2]
        alike = (one for one in tables.releases() if tables.numbers(one)[:2] == month)
        return facts_for(next(alike, self.version))

    def has(self, domain: str) -> bool:
        return domain in self._domains

    def has_working(self, domain: str) -> bool:
        """What is left of a removed one may only raise a repair issue, or point to another."""
        if not self.has(domain):
            return False
        manifest = json.loads(_text(self._components / domain / "manifest.json"))
        is_empty = manifest.get("integration_type") == "virtual" or "disabled" in manifest
        return not is_empty and "integration_removed" not in _issues(self._components / domain)

    def has_platform(self, domain: str, platform: str) -> bool:
        path = self._components / domain / platform
        return self.has(domain) and (path.is_dir() or path.with_suffix(".py").is_file())

    def entry_version(self, domain: str) -> int:
        """The latest format of its config entries. 0 if the UI cannot set it up."""
        flow = _text(self._components / domain / "config_flow.py") if self.has(domain) else ""
        return max(map(int, re.findall(r"(?m)^ +VERSION = (\d+)", flow)), default=int(bool(flow)))

    def requires(self, package: str) -> bool:
        """Whether Home Assistant itself depends on it."""
        metadata = _text(next(self._packages.glob("homeassistant-*/METADATA")))
        name = package.replace("_", "[-_]")
        return bool(re.search(rf"(?im)^Requires-Dist: {name}(?![\w-])", metadata))

    def fields(self, action: str) -> set[str] | None:
        """None if the action is not described."""
        domain, name = action.split(".")
        described = _actions(self._components / domain) if self.has(domain) else {}
        return _fields(described[name]) if name in described else None

    def mentions(self, domain: str, word: str) -> bool:
        """Whether the integration's code has it as a text, or by the usual name of a constant."""
        if not (self.has(domain) and re.fullmatch(r"\w+", word)):
            return False
        pattern = rf'"{word}"|\b(ATTR|CONF|SERVICE)_{word.upper()}\b|setup_{word}_service'
        return bool(re.search(pattern, _code(self._components / domain)))

    def gives_state(self, domain: str, state: str) -> bool:
        return self.has(domain) and bool(
            re.search(
                rf"(State\.|Activity\.|\bSTATE_){state.upper()}\b", _code(self._components / domain)
            )
        )

    def deprecation(self, action: str) -> str | None:
        """None if the action is not deprecated. Else the release that ends it, or nothing."""
        domain, name = action.split(".")
        file = self._components / domain / "translations" / "en.json"
        texts = json.loads(_text(file) or "{}") if self.has(domain) else {}
        own = texts.get("services", {}).get(name, {}).get("description", "")
        is_deprecated = bool(re.search(r"(?i)(^|[(.] ?|action is |service is )deprecated", own))
        said = [own] * is_deprecated
        named = rf"`({domain}\.)?{name}`( and `[\w.]+`)? (action|service)s? (is|are) deprecated"
        raised = _issues(self._components / domain) if self.has(domain) else {}
        for key, issue in texts.get("issues", {}).items():
            rest = "_".join(word for word in key.split("_") if word not in _FILLER)
            # One issue may serve a family, such as airflow_min and airflow_max.
            is_its = rest in (name, f"{domain}_{name}") or (said and name.startswith(f"{rest}_"))
            if ("deprecat" in key and is_its) or re.search(named, str(issue)):
                said += [str(issue), raised.get(key, "")]
        ends = _VERSION.search(" ".join(said))
        return (ends[0] if ends else "") if said else None

    def yaml_deprecation(self, domain: str) -> str | None:
        """As `deprecation`, of setting the integration up in YAML."""
        raised = _issues(self._components / domain) if self.has(domain) else {}
        return raised.get("deprecated_yaml", raised.get("yaml_deprecated"))

    @cached_property
    def _domains(self) -> set[str]:
        return {path.parent.name for path in self._components.glob("*/manifest.json")}


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def _code(folder: Path) -> str:
    return "\n".join(map(_text, sorted(folder.rglob("*.py"))))


@cache
def _issues(folder: Path) -> dict[str, str]:
    """The repair issues that it can raise, each with the release in which that breaks, if any."""
    code, found = _code(folder), {}
    for call in code.split("create_issue(")[1:]:
        arguments = re.split(r"\n *\)\n", call)[0]
        if key := re.search(r'translation_key="(\w+)"', arguments):
            written = re.search(r"breaks_in_ha_version=(.*),", arguments)
            value = written[1] if written else ""
            constant = value.isidentifier() and re.search(rf"(?m)^{value}\b.*", code)
            ends = _VERSION.search(constant[0] if constant else value)
            found[key[1]] = ends[0] if ends else ""
    return found


@cache
def _actions(folder: Path) -> dict[str, Any]:
    return yaml.load(_text(folder / "services.yaml"), yaml.CSafeLoader) or {}


def _fields(described: dict[str, Any] | None) -> set[str]:
    found: set[str] = set()
    for name, field in ((described or {}).get("fields") or {}).items():
        found |= _fields(field) if "fields" in (field or {}) else {name}  # a section of the form
    return found
