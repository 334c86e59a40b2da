"""Runs a rule on each template of a home, passing over what it found sound the last time."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial, wraps

from hassay.base.cache import Results, code_digest, digest
from hassay.logic import templates
from hassay.logic.routines import blueprint_routine
from hassay.project.project import Project
from hassay.rules.analysis.entities import Entities
from hassay.rules.analysis.sites import Owner, Site, by_itself, in_routine
from hassay.rules.contracts.unloaded import unused_blueprints
from hassay.source.nodes import Node
from hassay.source.problems import Problem

# Cards and generators replace these before Home Assistant sees the template.
_PLACEHOLDERS = ("[[", "${")


def each_template(
    check: Callable[[Site], Iterable[Problem]],
) -> Callable[[Project], Iterator[Problem]]:
    """Makes a check of the whole home from a check of one template."""

    @wraps(check)
    def of_project(project: Project) -> Iterator[Problem]:
        name = check.__module__.rpartition(".")[2]
        return in_owners(project, name, lambda owner: (p for s in owner.sites for p in check(s)))

    return of_project


def in_owners(
    project: Project, name: str, check: Callable[[Owner], Iterable[Problem]], depends_on: str = ""
) -> Iterator[Problem]:
    """`depends_on` is a digest of whatever else in the home the verdicts rest on."""
    results = Results(f"sound-{name}", project.cache_key)
    before, sound = results.read(), {}
    for own, owner in _owners(project):
        owner.has_asked_the_project, key = False, own + depends_on[:16]
        found = [] if key in before else list(check(owner))
        if not found and not owner.has_asked_the_project:
            sound[key] = True
        yield from unused_blueprints(project).quoting(found) if owner.is_unused else found
    if sound != before:
        results.write(sound)


@lru_cache(maxsize=1)
def entities_in(project: Project) -> Entities:
    return Entities(project)


@lru_cache(maxsize=1)
def _owners(project: Project) -> list[tuple[str, Owner]]:
    """Each with a digest of everything that a verdict on it depends on."""
    entities = entities_in(project)
    method = digest(code_digest(), templates.method(), entities.digest)
    owners = []
    taken: set[Node] = set()
    for routine in project.routines:
        nodes = list(routine.body.walk())
        if routine.domain in ("automation", "script", "template"):
            taken.update(nodes, routine.source.walk())
        else:
            taken.update(node for part in routine.parts for node in part.node.walk())
        start = next((part.scope for part in routine.main.parts), routine.scope)
        passed = [(name, len(settings)) for name, settings in start.variables.items()]
        key = digest(method, routine.domain, repr((passed, list(map(_written, nodes)))))
        owners.append((key, Owner(routine.body, routine, entities, project, in_routine)))
    for blueprint in unused_blueprints(project).nodes:
        if domain := blueprint["blueprint"]["domain"].text:
            key = digest(method, repr(list(map(_written, blueprint.walk()))))
            routine = blueprint_routine(domain, blueprint)
            owners.append((key, Owner(blueprint, routine, entities, project, in_routine, True)))
    settings = dict(_settings(project))
    for node in project.references.templates:
        is_filled_in = node not in settings and any(mark in node.text for mark in _PLACEHOLDERS)
        is_macro_file = node.location.file.endswith(".jinja")
        if node not in taken and not node.secret and (is_macro_file or not is_filled_in):
            integration, name = settings.get(node, ("", ""))
            find = partial(by_itself, integration=integration, key=name)
            key = digest(method, integration, name, node.text)
            owners.append((key, Owner(node, None, entities, project, find)))
    return owners


def _written(node: Node) -> object:
    if node.is_mapping or node.is_list:
        return list(node.value) if node.is_mapping else len(node.value)
    return node.kind.value, node.secret or node.value


def _settings(project: Project) -> Iterator[tuple[Node, tuple[str, str]]]:
    """Each template in an integration's settings, with that integration and its key."""
    for domain, sections in project.configuration.by_domain.items():
        is_settings = domain not in ("automation", "homeassistant", "script", "template")
        for entry in (e for s in sections for e in s.body.as_list()) if is_settings else ():
            integration = entry["platform"].text or domain
            for key, node in (item for holder in entry.walk() for item in holder.items()):
                if node.is_template:
                    yield node, (integration, str(key))
