"""Actions and fields that a custom integration adds to Home Assistant's own domains."""

import re
from dataclasses import replace
from functools import lru_cache

from hassay.ha.domains import domain_of, names
from hassay.project.project import Project
from hassay.source.problems import Problem, Skip

# Spook is seldom in a repository, since HACS installs it. From its source of August 2026.
_SPOOK_ACTIONS = {
    "homeassistant": names(
        """add_alias_to_area add_alias_to_floor add_area_to_floor add_device_to_area
        add_entity_to_area add_label_to_area add_label_to_device add_label_to_entity create_area
        create_floor create_label delete_all_orphaned_entities delete_area delete_floor
        delete_label disable_config_entry disable_device disable_entity disable_polling
        disable_user enable_config_entry enable_device enable_entity enable_polling enable_user
        expose_entity hide_entity ignore_all_discovered list_orphaned_database_entities
        remove_alias_from_area remove_alias_from_floor remove_area_from_floor
        remove_device_from_area remove_entity_from_area remove_label_from_area
        remove_label_from_device remove_label_from_entity rename_entity set_area_aliases
        set_floor_aliases unexpose_entity unhide_entity update_entity_id"""
    ),
    "input_number": names("create delete max min"),
    "input_select": names("random shuffle sort"),
    "number": names("decrement increment max min"),
    "person": names("add_device_tracker remove_device_tracker"),
    "select": names("random"),
    "sensor": names("set_display_precision"),
    "timer": names("set_duration"),
    "zone": names("create delete update"),
}
_SPOOK_FIELDS = {
    "homeassistant.restart": names("force"),
    "input_number.decrement": names("amount cycle"),
    "input_number.increment": names("amount cycle"),
}


def reconsider(
    project: Project, problem: Problem, action: str, field: str | None = None
) -> Problem | Skip:
    """What becomes of an action, or a field of one, that the release itself does not have."""
    snapshot = project.snapshot
    live = snapshot.config.get("components") if snapshot else None
    has_spook = "spook" in (*project.custom_integrations, *(live or ()))
    is_spooks = _is_spooks(action, field)
    sources = _sources(project)
    adder = "spook" if has_spook and is_spooks else _registering(sources, action, field)
    if adder:
        what = f"the field {field} of {action}" if field else action
        return Skip(what, f"the custom integration {adder} adds it, and is not validated")
    if is_spooks and live is None:
        hint = "Spook adds it: if the home has Spook, list it in `custom_integrations`"
        return replace(problem, severity="warning", hint=f"{hint} in hassay.toml")
    is_proven = not field and snapshot is not None and snapshot.services is not None
    unread = any(not files for name, files in sources.items() if name != "spook")
    if not is_proven and (unread or (has_spook and domain_of(action) in _SPOOK_ACTIONS)):
        hint = f"unless a custom integration adds it: {problem.hint}"
        return replace(problem, severity="warning", hint=hint)
    return problem


def _is_spooks(action: str, field: str | None) -> bool:
    domain, _, name = action.partition(".")
    return (
        field in _SPOOK_FIELDS.get(action, ()) if field else name in _SPOOK_ACTIONS.get(domain, ())
    )


def _registering(sources: dict[str, list[str]], action: str, field: str | None) -> str | None:
    """The integration with a file that registers actions, and that spells out all of these."""
    domain, _, name = action.partition(".")
    signs = [
        r"async_register|\.register\(",
        rf"""["']{domain}["']|components(\.| import ){domain}\b""",
        rf"""["']{name}["']|\bSERVICE_{name.upper()}\b""",
        *([rf"""["']{re.escape(field)}["']"""] if field else []),
    ]
    for integration, files in sources.items():
        if any(all(re.search(sign, text) for sign in signs) for text in files):
            return integration
    return None


@lru_cache(maxsize=1)
def _sources(project: Project) -> dict[str, list[str]]:
    """Each custom integration's Python files, which are read and never run."""
    folder = project.folder / "custom_components"
    return {
        name: [
            p.read_text("utf-8", "replace") for p in (folder / name).rglob("*.py") if p.is_file()
        ]
        for name in sorted(project.custom_integrations)
    }
