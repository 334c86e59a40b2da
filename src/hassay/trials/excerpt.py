"""The part of a home that a few automations involve.

A large home takes most of a second to boot, and a search boots thousands. So it runs in
excerpts, and boots the whole home only to confirm what it has found.
"""

import copy
from collections.abc import Collection

from hassay.client.wiring import Wiring
from hassay.ha.domains import HELPERS, LOGIC, PLATFORMS
from hassay.logic.routines import Routine
from hassay.project.project import Project
from hassay.source.configuration import Configuration
from hassay.source.nodes import Node

# Cheap to run, and often named by a template that builds the id.
_ALWAYS = HELPERS | {"homeassistant", "zone"}


def excerpt(
    wiring: Wiring, routines: Collection[Routine], entities: Collection[str] = ()
) -> Project:
    project, whole = wiring.project, wiring.project.configuration
    needed = wiring.upstream([*entities, *(n for r in routines for n in wiring.named_in(r.body))])
    kept = {wiring.defined[name].node for name in needed if name in wiring.defined}
    kept |= {routine.body for routine in routines}
    dropped = {d.node for d in project.inventory.definitions if d.platform not in _ALWAYS} - kept
    dropped |= {r.source for r in project.routines if kept.isdisjoint(r.body.walk())}
    for domain, sections in whole.by_domain.items():
        if domain not in LOGIC | PLATFORMS | {"default_config"}:
            dropped |= {s.body for s in sections if kept.isdisjoint(s.body.walk())}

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
    part.configuration.blueprints = {
        name: blueprint
        for name, blueprint in whole.blueprints.items()
        if any(
            whole.blueprint_for(*user) is blueprint for user in part.configuration.blueprint_users()
        )
    }
    return part
