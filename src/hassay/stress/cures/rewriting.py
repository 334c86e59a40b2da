"""A cure, and the configuration as it would be with it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from hassay.logic.routines import Routine
from hassay.project.project import Project
from hassay.source.configuration import Configuration
from hassay.source.nodes import Node


@dataclass
class Cure:
    """New values are plain data, in which nodes of the configuration may stand."""

    advice: str
    changes: dict[Node, Any] = field(default_factory=dict)
    added: dict[str, Any] = field(default_factory=dict)  # a package
    patient: Routine | None = None  # what an added automation does counts as done by this one
    keeps_calls: bool = True  # false where the fault is in the calls of an ordinary day

    def and_also(self, other: "Cure") -> "Cure":
        advice, changes = f"{self.advice}, and {other.advice}", self.changes | other.changes
        return Cure(advice, changes, self.added | other.added)


def with_keys(node: Node, without: Iterable[str] = (), **values: Any) -> dict[Node, Any]:
    """The change that gives a mapping these values."""
    return {node: {key: value for key, value in node.items() if key not in without} | values}


def with_item(routine: Routine, key: str, item: Any) -> dict[Node, Any]:
    """The change that adds one to its `triggers` or `conditions`, whichever way that is spelt."""
    key = key[:-1] if key[:-1] in routine.body else key
    return with_keys(routine.body, **{key: [*routine.body[key].as_list(), item]})


def apply_cure(part: Project, routines: Collection[Routine], cure: Cure) -> dict[Node, Routine]:
    """Changes an excerpt. Gives the routine that each changed or added entry stands for."""
    before = part.configuration
    done: dict[Node, Node] = {}

    def built(value: Any, near: Node) -> Node:
        if isinstance(value, Node):  # a change may hold the node that it replaces
            return near if value is near else rewritten(value)
        if isinstance(value, dict):
            value = {key: built(child, near) for key, child in value.items()}
        elif isinstance(value, list):
            value = [built(child, near) for child in value]
        # What is made from a secret must stay out of the cache, as the secret does.
        return Node(value, near.location, secret=near.secret)

    def rewritten(node: Node) -> Node:
        if node not in done:
            done[node] = built(cure.changes[node], node) if node in cure.changes else within(node)
        return done[node]

    def within(node: Node) -> Node:
        children = [rewritten(child) for child in node.children()]
        if children == node.children():
            return node
        return node.holding(
            dict(zip(node.value, children, strict=True)) if node.is_mapping else children
        )

    originals = {}
    for routine in routines:  # one that uses a blueprint is written out in full
        if (body := rewritten(routine.body)) is not routine.body:
            done[routine.source], originals[body] = body, routine
    root = rewritten(before.root)
    if cure.added:
        package, core = built(cure.added, root), root["homeassistant"]
        packages = Node({**dict(core["packages"].items()), "hassay_cure": package}, root.location)
        core = Node({**dict(core.items()), "packages": packages}, root.location)
        root = root.holding({**root.value, "homeassistant": core})
        if cure.patient:
            originals |= dict.fromkeys(package["automation"].as_list(), cure.patient)
    part.configuration = Configuration(root)
    part.configuration.blueprints = before.blueprints
    part.configuration.helper_entries = [rewritten(entry) for entry in before.helper_entries]
    return originals
