"""What a rehearsal needs to know of the text of a routine or of an entity."""

from collections.abc import Iterator
from functools import cache

from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Call, SetVariables
from hassay.source.nodes import Kind, Node

_HOLDERS = ("variables", "trigger_variables", "data", "data_template")


class Outline:
    def __init__(self, top: Node) -> None:
        self.templates: dict[str, list[Node]] = {}
        self.sets: dict[Node, list[str]] = {}  # the variables that each template goes into
        self.unknown: set[str] = set()  # the variables that hold a response or a secret
        for node in top.walk():
            if node.is_template:
                self.templates.setdefault(node.text.strip(), []).append(node)
            if response := node["response_variable"].text:
                self.unknown.add(response)
            for name, value in _settings(node):
                for inner in value.walk():
                    self.sets.setdefault(inner, []).append(name)
                self.unknown.update([name] * holds_secret(value))

    def node_of(self, text: str, part: Part | None) -> Node | None:
        nodes = self.templates.get(text.strip(), [])
        own = set(part.own_nodes()) if part and len(nodes) > 1 else ()
        return next((node for node in nodes if node in own), next(iter(nodes), None))


outline_of = cache(Outline)


def holds_secret(top: Node) -> bool:
    """The live host's secrets are not those that hassay has."""
    return any(node.secret or node.kind is not Kind.WRITTEN for node in top.walk() if node)


def set_in(step: Part) -> Iterator[str]:
    for part in step.walk():
        if isinstance(part, SetVariables):
            yield from (str(name) for name, _ in part.variables.items())
        elif isinstance(part, Call) and part.response_variable:
            yield part.response_variable


@cache
def positions_in(routine: Routine) -> dict[Part, int]:
    return {part: at for at, part in enumerate(routine.walk())}


def _settings(node: Node) -> Iterator[tuple[str, Node]]:
    """`*` stands for names that only a run can tell."""
    action = node.first("action", "service")
    passes_on = action.is_template or action.text.startswith("script.")
    for key in _HOLDERS[: 4 if passes_on else 2]:
        if node[key].is_template:
            yield "*", node[key]
        yield from ((str(name), value) for name, value in node[key].items())
    if node["for_each"]:
        yield "repeat", node["for_each"]
