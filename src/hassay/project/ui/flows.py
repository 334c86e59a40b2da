"""What each of a home's own entities gets its state from, for telling which are private."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from hassay.ha.domains import ENTITY_ID, HELPERS, domain_of
from hassay.logic.graph import DependencyGraph
from hassay.logic.routines import Routine
from hassay.privacy.absence import PEOPLE, SECRETS
from hassay.privacy.documents import leaves
from hassay.project.inventory import Inventory
from hassay.project.project import Project
from hassay.snapshot.model import FORMAT, Snapshot
from hassay.source.nodes import Node

_PRESENCE = ("person", "device_tracker", "zone")
_HOLD_VALUES = ("input_text", "input_number", "counter")


def flows_in(project: Project, raw: dict[str, Any]) -> dict[str, set[str]]:
    """`raw` holds the live home's states and entities, which the last snapshot may lack."""
    live = Snapshot.model_construct(format=FORMAT, states=raw["states"], entities=raw["entities"])
    inventory = Inventory(project.configuration, project.routines, live, (), {})
    entities = {*inventory.live, *inventory.entities}
    graph = DependencyGraph(
        project.routines,
        inventory.defined,
        entities,
        dict(live),
        project.macros,
        project.references.analyse,
    )
    flows: dict[str, set[str]] = defaultdict(set)
    for name, definition in inventory.defined.items():
        if domain_of(name) not in (*HELPERS, "automation", "script", "scene"):
            block = _block_around(definition.node, project.routines)
            shared = [block[key] for key in ("variables", "actions", "action")] if block else []
            flows[name] |= {*graph.upstream([name]), *_people(graph, definition.node)}
            if definition.platform == "template":
                flows[name].update(s for top in (definition.node, *shared) for s in _secrets(top))
    for routine in project.routines:
        for name, sources in _written_by(graph, routine):
            flows[name] |= sources
    return flows


def _written_by(graph: DependencyGraph, routine: Routine) -> Iterator[tuple[str, set[str]]]:
    """A helper that is set as people come and go remembers it. A lamp has other reasons too."""
    routines = [routine, *graph.scripts_called_by(routine)]
    uses = [use for one in routines for use in graph.uses(one)]
    read = {use.entity for use in uses if use.how in ("triggers", "reads")}
    read.update(source for one in routines for source in _people(graph, one.body))
    secrets = {source for one in routines for source in _secrets(one.body)}
    for use in uses:
        domain = domain_of(use.entity)
        if use.how == "writes" and (domain in HELPERS or domain == "automation"):
            yield use.entity, read | (secrets if domain in _HOLD_VALUES else set())


def _block_around(entry: Node, routines: list[Routine]) -> Node | None:
    blocks = (routine.body for routine in routines if routine.domain == "template")
    return next((b for b in blocks if any(entry in c.as_list() for c in b.children())), None)


def _people(graph: DependencyGraph, top: Node) -> set[str]:
    """Where it looks at all of them, and so names none."""
    templates = (node for node in top.walk() if node.is_template)
    reads = (read for node in templates for read in graph.analyse(node)["reads"])
    return {PEOPLE for kind, name in reads if kind == "domain" and name in _PRESENCE}


def _secrets(top: Node) -> set[str]:
    used = (node for _, node in leaves(top) if node.secret)
    return {SECRETS for node in used if not ENTITY_ID.fullmatch(node.text)}
