"""The repair issues that a started home has raised, each at the entry that it is about."""

from collections import Counter
from typing import Any

from homeassistant.helpers import issue_registry, translation
from homeassistant.util.yaml import dump

from hassay.engine.loaded_config import LoadedConfig, data_of
from hassay.ha.domains import ENTITY_ID
from hassay.protocol import Observation
from hassay.source.nodes import Node

# Reported better by another rule, or about a setting that is made in the UI.
_NOT_THE_POINT = (
    "validation_failed",
    "invalid_platform_config",
    "service_not_found",
    "country_not_configured",
)
# These describe the machine that the engine is on, and not the home's.
_ABOUT_THE_HOST = (
    *("deprecated_method", "deprecated_architecture", "deprecated_container", "deprecated_os"),
    *("unsupported_local_deps", "python_version"),
)
# Tier 1 reports these as removed options, each at its own entry.
_ABOUT_REMOVAL = ("not_supported", "_only", "no_support")


async def repair_issues(hass: Any, loaded: LoadedConfig) -> list[Observation]:
    found = []
    raised: Counter[tuple[Node, str]] = Counter()
    for (domain, issue_id), issue in sorted(issue_registry.async_get(hass).issues.items()):
        key = issue.translation_key or ""
        if key.startswith(_NOT_THE_POINT + _ABOUT_THE_HOST):
            continue
        entries = loaded.entries_of(issue.issue_domain or domain)
        details = [*map(str, (issue.translation_placeholders or {}).values()), issue_id]
        node = _entity_meant(loaded, entries, details) or _entry_meant(entries, details)
        node = node or loaded.configuration.root
        # An issue's own id may be a hash that differs from run to run.
        raised[node, key] += 1
        is_about_removal = any(sign in key for sign in _ABOUT_REMOVAL)
        found.append(
            Observation(
                rule="repair-issue",
                node=node.number,
                message=await _title(hass, issue),
                hint=f"see {issue.learn_more_url or 'Settings, Repairs'}",
                subject=f"{key} {raised[node, key]}",
                explained_by=[entry.number for entry in entries if is_about_removal],
            )
        )
    return found


async def _title(hass: Any, issue: Any) -> str:
    key = issue.translation_key or ""
    texts = await translation.async_get_translations(hass, "en", "issues", [issue.domain])
    title = texts.get(f"component.{issue.domain}.issues.{key}.title", key)
    for name, value in (issue.translation_placeholders or {}).items():
        title = title.replace(f"{{{name}}}", str(value))
    ends = issue.breaks_in_ha_version
    return f"{title} (stops working in {ends})" if ends else str(title)


def _entity_meant(loaded: LoadedConfig, entries: list[Node], details: list[str]) -> Node | None:
    """Of the entities that an issue mentions, the integration's own that it names most plainly."""
    within = {node for entry in entries for node in entry.walk()}
    best, most = None, (False, 0)
    for entity_id, number in loaded.world["computed"].items():
        definition = loaded.definition_of(entity_id)
        if definition is not None and number is not None:
            is_own = definition in within
            labels = _labels(entity_id, definition) if is_own else set()
            strength = max(_strength(text, entity_id, labels) for text in details)
            if strength and (is_own, strength) > most:
                best, most = loaded.nodes[number], (is_own, strength)
    return best


def _labels(entity_id: str, definition: Node) -> set[str]:
    written = (definition[key].value for key in ("unique_id", "name", "friendly_name"))
    return {entity_id, entity_id.partition(".")[2], *(str(value) for value in written if value)}


def _strength(text: str, entity_id: str, labels: set[str]) -> int:
    if text == entity_id:
        return 3
    if text in labels or text.partition(": ")[2] in labels:  # as in "unique_id: porch"
        return 2
    return int(entity_id in ENTITY_ID.findall(text))


def _entry_meant(entries: list[Node], details: list[str]) -> Node | None:
    """An issue with no entity may give the path of an entry's blueprint, or its whole text."""
    items = [item for entry in entries for item in entry.as_list()]
    for item in items:
        if item["use_blueprint"]["path"].text in filter(None, details):
            return item
        if item.is_mapping and dump(data_of(item)) in details:
            return item
    return next(iter(entries), None)
