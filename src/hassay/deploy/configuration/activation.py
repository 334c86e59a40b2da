"""The reloads, or the restart, that make a change take effect, and the runs that they end."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from hassay.deploy.checkout.payload import Payload
from hassay.ha.domains import HELPERS, LOGIC, PLATFORMS, domain_of, names
from hassay.project.project import Project
from hassay.source.nodes import Kind, Node

ROUTINE_DOMAINS = ("automation", "script")
_BY_FOLDER = {
    "custom_sentences": "conversation.reload",
    "custom_templates": "homeassistant.reload_custom_templates",
    "python_scripts": "python_script.reload",
}
# Only these keys of these integrations can be reloaded.
_BY_KEY = {
    "frontend": {"themes": "frontend.reload_themes"},
    "homeassistant": dict.fromkeys(
        ("customize", "customize_domain", "customize_glob"), "homeassistant.reload_core_config"
    ),
    "lovelace": {"resources": "lovelace.reload_resources"},
}
# These open a file that they name each time that they use it.
_READ_ON_USE = (
    LOGIC | PLATFORMS | names("command_line frontend lovelace panel_custom shell_command")
)
# What is used is reloaded before what uses it.
_LAST = ("template", "scene", "script", "automation")


@dataclass
class Activation:
    reloads: list[str] = field(default_factory=list)
    restart_for: list[str] = field(default_factory=list)
    domains: set[str] = field(default_factory=set)  # changed, and still configured
    added: set[str] = field(default_factory=set)
    unchanged: set[str] = field(default_factory=set)  # automations and scripts, by entity id
    custom: set[str] = field(default_factory=set)  # custom integrations whose code is new
    rereads_dashboards: bool = False  # those in YAML

    def __bool__(self) -> bool:
        return bool(self.reloads or self.restart_for or self.rereads_dashboards)

    def cuts_short(self, entity_id: str) -> bool:
        """A reload leaves alone an automation or script whose definition is the same."""
        is_reloaded = f"{domain_of(entity_id)}.reload" in self.reloads
        return bool(self.restart_for) or (is_reloaded and entity_id not in self.unchanged)

    def __str__(self) -> str:
        if self.restart_for:
            return f"restart, for {', '.join(self.restart_for)}"
        dashboards = ["a refresh of YAML dashboards"] if self.rereads_dashboards else []
        return ", ".join([*self.reloads, *dashboards]) or "no reload"


def plan_activation(
    old: Project | None, new: Project, payload: Payload, changed: Collection[str]
) -> Activation:
    """The live instance's actions, in the new project's snapshot, say what can be reloaded."""
    if old is None or any(node.kind is Kind.BROKEN for node in old.configuration.root.walk()):
        return Activation(restart_for=["a live configuration that does not load"])
    before, after = old.configuration.by_domain.keys(), new.configuration.by_domain.keys()
    needs = list(_for_files(payload, changed))
    domains = {domain for domain in before | after if _body(old, domain) != _body(new, domain)}
    for domain in domains:
        # A reload neither starts an integration nor stops one.
        comes_or_goes = (domain in before) != (domain in after)
        if comes_or_goes and domain not in LOGIC | PLATFORMS | {"mqtt", *_BY_KEY}:
            needs.append((domain, None))
        else:
            needs += _for_domain(domain, old, new)
    services = (new.snapshot.services if new.snapshot else None) or {}
    available = {f"{domain}.{name}" for domain, actions in services.items() for name in actions}
    restart_for = sorted({cause for cause, action in needs if action not in available})
    reloads = () if restart_for else {action for _, action in needs if action}
    was, now = _routines(old), _routines(new)
    unchanged = {entity_id for entity_id in was if was[entity_id] == now.get(entity_id)}
    touched = {path.split("/")[1] for path in changed if path.startswith("custom_components/")}
    custom = {n for n in touched if f"custom_components/{n}/manifest.json" in payload.files}
    must_load = (domains & after) | (custom - (before - after))
    boards = [list(map(_comparable, project.dashboards)) for project in (old, new)]
    return Activation(
        sorted(reloads, key=_order),
        restart_for,
        domains=must_load,
        added=after - before,
        unchanged=unchanged,
        custom=custom,
        rereads_dashboards=boards[0] != boards[1],
    )


def _for_files(payload: Payload, changed: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    """Each cause, with the action that would serve, or None where only a restart does."""
    for path in changed:
        folder, name, *_ = [*path.split("/"), ""]
        if folder == "custom_components":
            yield f"{folder}/{name}", None
        elif folder == "blueprints" and path in payload.loaded:
            yield name, f"{name}.reload"
        elif folder in _BY_FOLDER:
            yield folder, _BY_FOLDER[folder]
        elif path not in payload.loaded:
            for domain in payload.named_by.get(path, set()) - _READ_ON_USE:
                yield domain, f"{domain}.reload"


def _for_domain(domain: str, old: Project, new: Project) -> Iterator[tuple[str, str | None]]:
    if domain in _BY_KEY:
        was, now = _by_key(old, domain), _by_key(new, domain)
        for key in was.keys() | now.keys():
            if was.get(key) != now.get(key):
                yield f"{domain}: {key}", _BY_KEY[domain].get(key)
    elif domain in PLATFORMS:
        was, now = _by_platform(old, domain), _by_platform(new, domain)
        for platform in was.keys() | now.keys():
            if was.get(platform) != now.get(platform):
                yield platform, f"{platform}.reload"
    else:
        yield domain, f"{domain}.reload"


def _body(project: Project, domain: str) -> Any:
    if domain in _BY_KEY:
        return _by_key(project, domain)
    return [_comparable(body) for body in project.configuration.bodies(domain)]


def _by_key(project: Project, domain: str) -> dict[str, list[Any]]:
    grouped: dict[str, list[Any]] = {}
    for body in project.configuration.bodies(domain):
        for key, value in body.items():
            if key != "packages":
                grouped.setdefault(key, []).append(_comparable(value))
    return grouped


def _by_platform(project: Project, domain: str) -> dict[str, list[Any]]:
    grouped: dict[str, list[Any]] = {}
    for entry in project.configuration.listed(domain):
        platform = entry["platform"].text
        platform = domain if platform in ("", "homeassistant") else platform
        grouped.setdefault(platform, []).append(_comparable(entry))
    return grouped


def _routines(project: Project) -> dict[str, Any]:
    return {
        entity_id: _comparable(definition.node)
        for entity_id, definition in project.inventory.defined.items()
        if definition.domain in ROUTINE_DOMAINS
    }


def _comparable(node: Node) -> Any:
    """A secret counts by its name: two dummies can be equal where the real values differ."""
    if node.secret:
        return ("secret", node.secret, repr(node.value) if node.text else "")
    if node.is_mapping:
        return {key: _comparable(child) for key, child in node.items()}
    return list(map(_comparable, node.value)) if node.is_list else repr(node.value)


def _order(action: str) -> tuple[int, str]:
    domain = domain_of(action)
    if domain in _LAST:
        return 3 + _LAST.index(domain), action
    return (0 if domain == "homeassistant" else 1 if domain in HELPERS else 2), action
