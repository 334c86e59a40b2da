"""Every template of a routine, with the variables that it sees."""

from functools import cache

from hassay.ha.domains import PLATFORMS
from hassay.project.project import Project
from hassay.rules.model import Routine, Scope
from hassay.source.nodes import Node


@cache
def templates_of(project: Project, routine: Routine) -> dict[Node, Scope]:
    found = {node: scope for part in routine.walk() for node, scope in part.scopes.items()}
    inner = {node for part in routine.parts for node in part.node.walk()}
    for key, value in routine.body.items():
        for entry in value.as_list() if key in PLATFORMS else ():
            scope = routine.scope_of(entry)
            found |= {n: scope for n in entry.walk() if n.is_template and n not in inner}
    return found
