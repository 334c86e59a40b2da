"""Whether an entity or action that is named will exist. Shared by tiers 2 and 3."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hassay.base.wording import nearest, slip_of, slips_of
from hassay.ha.domains import (
    ACTION_PER_KEY,
    ALWAYS_LOADED,
    DEFAULT_CONFIG,
    ENTITY_ID,
    HELPERS,
    REGISTRY_ID,
    domain_of,
)
from hassay.logic.references import Reference
from hassay.project.definitions import slug
from hassay.project.project import Project
from hassay.rules.unread import may_be_unloaded
from hassay.source.nodes import Node
from hassay.source.problems import Problem, Severity

_OWN_ACTIONS = {
    "script": ("reload", "toggle", "turn_off", "turn_on"),
    "rest_command": ("reload",),
    "shell_command": ("reload",),
    "python_script": ("reload",),
}
_NOTIFY_ALWAYS = ("notify.send_message", "notify.persistent_notification")


def missing_entity(project: Project, reference: Reference) -> Iterator[Problem]:
    inventory, name = project.inventory, reference.name
    if REGISTRY_ID.fullmatch(name):
        if not inventory.registry:
            return
        if name not in inventory.by_registry_id:
            hint = "the entity was removed or added again; pick it afresh, or use its entity id"
            yield _problem(project, reference, f"no entity has the registry id {name}", hint)
            return
        name = inventory.by_registry_id[name]
    if inventory.exists(name) or may_be_unloaded(project, name):
        return
    if not reference.certain and _is_something_else(project, name):
        return
    domain = domain_of(name)
    peers = inventory.by_domain.get(domain, [])
    if not inventory.knows_entities:
        yield from _unproven(project, reference, peers)
        return
    if (new_id := inventory.renamed.get(name)) and inventory.exists(new_id):
        message = f"{name} does not exist: it was renamed to {new_id}"
        severity: Severity | None = None if reference.certain else "warning"
        yield _problem(project, reference, message, f"use {new_id}", severity)
        return
    is_unlisted = inventory.may_be_unlisted(name)
    if name in inventory.removed:
        message = f"{name} no longer exists: the configuration does not define it"
        advice = "define it again, or stop using it"
    elif is_unlisted:
        message = f"{name} is not in the home's stored files; it exists only if it has no unique id"
        advice = "correct it or, if it does exist, allowlist it or take a snapshot with --url"
    else:
        message = f"{name} does not exist" + ": it was removed" * (name in inventory.deleted)
        advice = "correct it, refresh the snapshot, or allowlist it if it is yet to come"
    meant = inventory.by_first_id.get(name) or _nearest_entity(project, name)
    could_be_made = domain in inventory.unpredictable and name not in inventory.removed
    is_guess = is_unlisted or not reference.certain
    is_guess = is_guess or (could_be_made and not slip_of(name, peers))
    hint = f"did you mean {meant}?" if meant else advice
    yield _problem(project, reference, message, hint, "warning" if is_guess else None)


def _unproven(project: Project, reference: Reference, peers: list[str]) -> Iterator[Problem]:
    """With no snapshot, any entity may have been made or given another id in the UI."""
    name = reference.name
    message = f"{name} is not defined, and there is no snapshot to show that it exists"
    meant = _defined_slip(project, name)
    if domain_of(name) == "script":
        keys = {f"script.{slug(r.name)}": r.key for r in project.routines if r.domain == "script"}
        hint = "define it, or take a snapshot if the UI gave a script this id"
        if name in keys:
            hint = f"right if the UI renamed script.{keys[name]} after its alias; a snapshot tells"
        elif meant := meant or _nearest_object(name, peers):
            hint = f"did you mean {meant}?"
        yield _problem(project, reference, message, hint, "warning")
    elif meant:
        yield _problem(project, reference, message, f"did you mean {meant}?", "warning")


@lru_cache(maxsize=4096)
def _defined_slip(project: Project, name: str) -> str | None:
    near = slips_of(name, project.inventory.by_domain.get(domain_of(name), ()))
    return min((peer for peer in near if not _is_built_on(project, peer, name)), default=None)


def _is_built_on(project: Project, entity_id: str, source: str) -> bool:
    """A group is often named as its member's plural, and a helper much as what it reads."""
    definition = project.inventory.defined.get(entity_id)
    if definition is None or entity_id.startswith(("automation.", "script.")):
        return False
    if definition.platform == "group" and entity_id == f"{source}s":
        return True
    texts = (node.text.lower() for node in definition.node.walk())
    return any(source in ENTITY_ID.findall(text.replace("states.", "")) for text in texts)


def missing_action(project: Project, reference: Reference) -> Iterator[Problem]:
    name = reference.name
    known = known_actions(project, domain_of(name))
    if name in project.allowed or may_be_unloaded(project, name) or name in (known or ()):
        return
    if known is None:  # an integration may have more actions than it describes
        domain, _, action = name.partition(".")
        described = project.described_actions(domain)
        if action not in described and (slip := slip_of(action, described)):
            hint = f"did you mean {domain}.{slip}?"
            yield _problem(project, reference, f"the action {name} does not exist", hint)
        return
    if name in _NOTIFY_ALWAYS or _may_be_a_notify_target(project, name):
        return
    services = project.snapshot.services if project.snapshot else None
    everything = (
        f"{domain}.{action}" for domain, named in (services or {}).items() for action in named
    )
    meant = _nearest_object(name, known) if known else nearest(name, everything, cutoff=0.8)
    advice = (
        "define it" if domain_of(name) in _OWN_ACTIONS else "correct it, or refresh the snapshot"
    )
    hint = f"did you mean {meant}?" if meant else advice
    yield _problem(project, reference, f"the action {name} does not exist", hint)


@lru_cache(maxsize=256)
def known_actions(project: Project, domain: str) -> frozenset[str] | None:
    """Every action of a domain once the change is live, or None where that is not known."""
    inventory, configured = project.inventory, project.configuration.by_domain
    own = {name for name in inventory.defined_actions if domain_of(name) == domain}
    own.update(f"{domain}.{action}" for action in _OWN_ACTIONS.get(domain, ()))
    if domain in ACTION_PER_KEY:
        return frozenset(own)
    services = project.snapshot.services if project.snapshot else None
    if services is None:
        return None
    if domain == "python_script":
        own.update(f"{domain}.{f.stem}" for f in (project.folder / "python_scripts").glob("*.py"))
    if domain in services or domain == "notify":
        return frozenset(own | {f"{domain}.{action}" for action in services.get(domain, ())})
    arrives_with_change = (
        domain in configured
        or domain in ALWAYS_LOADED
        or domain in inventory.by_domain
        or domain in project.settings.custom_integrations
        or (domain in DEFAULT_CONFIG and "default_config" in configured)
    )
    return None if arrives_with_change else frozenset()


def _is_something_else(project: Project, name: str) -> bool:
    """A string that only looks like an id may be an action, or the start of longer ids."""
    domain = domain_of(name)
    if domain == "notify" or name in (known_actions(project, domain) or ()):
        return True
    if re.search(
        r"\.(turn_|toggle|set_|select_|open_|close_|stop_|media_|volume_|alarm_|play_)", name
    ):
        return True
    return any(peer.startswith(f"{name}_") for peer in project.inventory.by_domain.get(domain, ()))


def _may_be_a_notify_target(project: Project, name: str) -> bool:
    """Some notify platforms add an action for each target: `notify.name_target`."""
    return any(
        name.startswith(f"notify.{slug(entry['name'].value or entry['platform'].text)}_")
        for entry in project.configuration.listed("notify")
        if entry["platform"].text != "group" and not _was_live(project, entry["name"].text)
    )


def _was_live(project: Project, notifier: str) -> bool:
    services = project.snapshot.services if project.snapshot else None
    return slug(notifier) in (services or {}).get("notify", ())


@lru_cache(maxsize=1024)
def _nearest_entity(project: Project, name: str) -> str | None:
    domain, _, object_id = name.partition(".")
    by_domain = project.inventory.by_domain
    elsewhere = [f"{other}.{object_id}" for other in by_domain]
    same_name = nearest(name, filter(project.inventory.exists, elsewhere), cutoff=0)
    peers = by_domain.get(domain, [])
    close = slip_of(name, peers) or same_name or _nearest_object(name, peers)
    return close or (None if peers else nearest(name, project.inventory.entities, cutoff=0.8))


def _nearest_object(name: str, peers: frozenset[str] | list[str]) -> str | None:
    """Within one domain, the shared prefix would make every name look near."""
    domain, _, object_id = name.partition(".")
    meant = nearest(object_id, (peer.partition(".")[2] for peer in peers), cutoff=0.6)
    return meant and f"{domain}.{meant}"


def _misspelt_sections(project: Project, name: str) -> tuple[Node, ...]:
    """Headings, such as `scripts:`, under which this would have been defined but for a slip."""
    domain, _, object_id = name.partition(".")
    entry = project.inventory.registry.get(name) if name in project.inventory.removed else None
    meant = [domain, entry["platform"]] if entry else [domain]
    return tuple(
        section.key
        for written, sections in project.configuration.by_domain.items()
        if written not in meant and slip_of(written, meant)
        for section in sections
        if object_id in section.body or (entry and domain not in HELPERS | ACTION_PER_KEY)
    )


def _problem(
    project: Project,
    reference: Reference,
    message: str,
    hint: str,
    severity: Severity | None = None,
) -> Problem:
    name = reference.name
    if sections := _misspelt_sections(project, name):
        hint = f"correct `{sections[0].value}` at {sections[0].location}"
    if reference.node.secret:
        hint = f"correct the secret {reference.node.secret}"
    return Problem(reference.node, message, hint, severity, name, explained_by=sections, cause=name)
