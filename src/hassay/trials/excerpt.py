"""The part of a home that a few automations involve.

A large home takes most of a second to boot, and a search boots thousands. So it runs in excerpts.
"""

import copy
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from itertools import product

from hassay.client.engines import Engines
from hassay.client.wiring import Wiring
from hassay.ha.domains import HELPERS, LOGIC, PLATFORMS
from hassay.logic.routines import Routine
from hassay.project.inventory import SUN_SENSORS
from hassay.project.project import Project
from hassay.source.configuration import Configuration
from hassay.source.nodes import Node

# Cheap to run, and often named by a template that builds the id.
_ALWAYS = HELPERS | {"homeassistant", "zone"}


def excerpt(
    wiring: Wiring,
    routines: Collection[Routine],
    entities: Collection[str] = (),
    always: Collection[str] = _ALWAYS,
) -> Project:
    """Entities of the platforms in `always` are kept though nothing names them."""
    project, whole = wiring.project, wiring.project.configuration
    needed = wiring.upstream([*entities, *(n for r in routines for n in wiring.named_in(r.body))])
    kept = {wiring.defined[name].node for name in needed if name in wiring.defined}
    kept |= {routine.body for routine in routines}
    holders = _holders(wiring)
    dropped = {d.node for d in project.inventory.definitions if d.platform not in always} - kept
    dropped |= {*_entries(project)} - {top for node in kept for top in holders.get(node, ())}

    def pruned(node: Node) -> Node:
        if node in kept:
            return node
        if node.is_mapping:
            return node.holding({k: pruned(v) for k, v in node.items() if v not in dropped})
        if node.is_list:
            return node.holding([pruned(item) for item in node.value if item not in dropped])
        return node

    kept |= {r.source for r in project.routines if r.body in kept}
    part = copy.copy(project)
    for cached in ("routines", "inventory", "references", "graph"):
        vars(part).pop(cached, None)
    part.configuration, part.dashboards = Configuration(pruned(whole.root)), []
    helpers = [entry for entry in whole.helper_entries if not kept.isdisjoint(entry.walk())]
    part.configuration.helper_entries = helpers
    used = {whole.blueprint_for(*user) for user in part.configuration.blueprint_users()}
    part.configuration.blueprints = {n: one for n, one in whole.blueprints.items() if one in used}
    return part


def _entries(project: Project) -> dict[Node, Node]:
    """Each routine, and each section that is no logic: as it is written, and what it holds."""
    sections = (
        section.body
        for domain, listed in project.configuration.by_domain.items()
        if domain not in LOGIC | PLATFORMS | {"default_config"}
        for section in listed
    )
    return {body: body for body in sections} | {r.source: r.body for r in project.routines}


@lru_cache(maxsize=2)
def _holders(wiring: Wiring) -> dict[Node, list[Node]]:
    """The entries that hold each node, so that an excerpt need not read the whole home."""
    holders = defaultdict(list)
    for written, body in _entries(wiring.project).items():
        for node in body.walk():
            holders[node].append(written)
    return holders


def leave_out_the_sun(parts: list[Engines]) -> None:
    """Unless one of them may read it, since setting it up is a third of the cost of a trial."""
    tops = [part.project.configuration.root for part in parts]
    tops += [one for part in parts for one in part.project.configuration.blueprints.values()]
    tops += [one for part in parts for one in part.project.configuration.helper_entries]
    texts = [node.text for top in tops for node in top.walk()]
    if any("import" in text for text in texts):
        texts += [file.text for part in parts for file in part.project.macros.values()]
    if not any("sun" in text for text in texts) and not any(p.project.snapshot for p in parts):
        for part, name in product(parts, ("sun.sun", *SUN_SENSORS)):
            part.world["computed"].pop(name, None)
