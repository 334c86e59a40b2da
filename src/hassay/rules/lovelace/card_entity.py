"""A built-in card whose entity is malformed or left out.

The frontend looks an id up exactly as it is written. Unlike an automation, it does not lower
the case, split at commas or render templates. Inside a custom card, which may fill in the value,
a malformed id is a warning.
"""

import re
from collections.abc import Iterator

from hassay.base.wording import nearest
from hassay.dashboards.lovelace.cards import Certainty, Layout, Use, has_placeholder, layout_of
from hassay.dashboards.lovelace.references import CALLS
from hassay.ha.domains import ENTITY_ID, names
from hassay.logic.literals import entity_ids
from hassay.project.definitions import slug
from hassay.rules import Problem, Project, rule
from hassay.source.nodes import Kind, Node

_NEED_AN_ENTITY = names(
    """alarm-panel entity gauge humidifier light media-control plant-status sensor statistic
    thermostat tile weather-forecast"""
)
# These also take the statistics that an integration imports, as `source:name`.
_TAKE_STATISTICS = ("statistic", "statistics-graph")


@rule("card-entity", tier=3)
def check(project: Project) -> Iterator[Problem]:
    for dashboard in project.dashboards:
        layout = layout_of(dashboard)
        for use in (*filter(_is_malformed, layout.entities), *_malformed_targets(layout)):
            is_direct = use.certainty is Certainty.DIRECT
            if _is_read_as_written(use) and (is_direct or not re.search(r"[{$*]", use.node.text)):
                message = f'"{" ".join(use.node.text.split())}" is not an entity id'
                hint = _hint(project, use.node)
                yield Problem(use.node, message, hint, None if is_direct else "warning")
        for piece in layout.pieces:
            entity = piece.node["entity"]
            is_needed = piece.role == "card" and piece.type in _NEED_AN_ENTITY
            is_lacking = not entity.text and entity.kind in (Kind.WRITTEN, Kind.ABSENT)
            if is_needed and is_lacking and piece.certainty is Certainty.DIRECT:
                yield Problem(entity, f"the {piece.type} card needs one entity", "set `entity`")


def _is_read_as_written(use: Use) -> bool:
    node = use.node
    is_literal = bool(node.text) and node.kind is Kind.WRITTEN and not has_placeholder(node)
    return is_literal and use.is_built_in and use.certainty is not Certainty.SPARE


def _is_malformed(use: Use) -> bool:
    text = use.node.text
    if use.owner and use.owner.type in _TAKE_STATISTICS:
        text = text.replace(":", ".", 1)
    return not ENTITY_ID.fullmatch(text) and text != "all"


def _malformed_targets(layout: Layout) -> Iterator[Use]:
    """Home Assistant itself reads an action's target, so its wider spellings apply."""
    calls = (use for use in layout.actions if use.node["action"].text in CALLS)
    targets = [use._replace(node=use.node["target"]) for use in (*calls, *layout.calls)]
    for use in (*targets, *layout.targets):
        for node in use.node["entity_id"].as_list():
            if not (entity_ids(node) or node.is_template or node.text.lower() in ("all", "none")):
                yield use._replace(node=node)


def _hint(project: Project, node: Node) -> str:
    if node.is_template:
        return "built-in cards do not render templates here; use a template entity"
    if "," in node.text:
        return "give one id for each entry"
    tidied = ".".join(map(slug, node.text.split(".", 1)))
    meant = nearest(tidied, project.inventory.entities)
    return f"did you mean {meant}?" if meant else "write it as domain.name, in lower case"
