"""What a Lovelace dashboard names."""

import re

from hassay.dashboards.lovelace.cards import PLACEHOLDER, Certainty, Use, has_placeholder, layout_of
from hassay.ha.domains import ENTITY_DOMAINS, ENTITY_ID, domain_of
from hassay.logic.literals import PLACES, entity_ids
from hassay.logic.references import Reference, References, StateUse
from hassay.logic.templates import looks_like_entity
from hassay.source.nodes import Kind, Node

CALLS = ("perform-action", "call-service")
# Under other domains, `device_id` and the like may be the action's own fields.
_TARGETS_IN_DATA = (ENTITY_DOMAINS - {"notify", "script"}) | {"homeassistant"}
_FILLED_IN = "filled_in_by_the_card"


def add_dashboard(references: References, dashboard: Node) -> None:
    layout = layout_of(dashboard)
    for use in layout.entities:
        _add_entity(references, use)
    for use in layout.actions:
        _add_gesture(references, use)
    for use in layout.calls:
        _add_call(references, use, use.node.first("action", "service"))
    for use in layout.targets:
        _add_target(references, use)
    for use in layout.conditions:
        _add_condition(references, use)
    for node in layout.templates:
        _add_template(references, node)
    for node in layout.words:
        _guess(references, node)


def _add_entity(references: References, use: Use) -> None:
    """Custom cards give `entity` and its kind the same meaning, but take other words there too."""
    name = use.node.text
    is_id = ENTITY_ID.fullmatch(name) if use.is_built_in else looks_like_entity(name)
    if is_id and not has_placeholder(use.node):
        references.add(Reference("entity", name, use.node, use.certainty is not Certainty.SPARE))


def _guess(references: References, node: Node) -> None:
    if looks_like_entity(node.text):
        references.add(Reference("entity", node.text, node, certain=False))


def _add_gesture(references: References, use: Use) -> None:
    node = use.node
    _add_entity(references, use._replace(node=node["entity"]))
    if node["action"].text in CALLS:
        _add_call(references, use, node.first("perform_action", "service"))


def _add_call(references: References, use: Use, action: Node) -> None:
    data = use.node.first("data", "service_data")
    if domain_of(action.text) == "floorplan":  # the card's own, which acts on the drawing
        return
    if not has_placeholder(action):
        references.add_action(action)
    _add_target(references, use._replace(node=use.node["target"]))
    name = action.text
    if domain_of(name) in _TARGETS_IN_DATA or name.startswith(("script.turn_", "script.toggle")):
        _add_target(references, use._replace(node=data))
        if name.endswith("select.select_option"):
            holders = (*use.node["target"]["entity_id"].as_list(), *data["entity_id"].as_list())
            _add_state(references, [n for h in holders for n in entity_ids(h)], data["option"])
    for node in data.walk():
        if node.is_template:
            _add_template(references, node)
        else:
            _guess(references, node)


def _add_target(references: References, use: Use) -> None:
    is_certain = use.certainty is not Certainty.SPARE
    for node in use.node["entity_id"].as_list():
        if node.is_template:
            _add_template(references, node)
        for name in () if has_placeholder(node) else entity_ids(node):
            if use.is_built_in or looks_like_entity(name):
                references.add(Reference("entity", name, node, is_certain))
    for kind in PLACES:
        for node in use.node[f"{kind}_id"].as_list():
            if node.text not in ("", "none") and not node.is_template and not has_placeholder(node):
                references.add(Reference(kind, node.text, node, is_certain))


def _add_condition(references: References, use: Use) -> None:
    """A condition with no entity is about its card's. Its values may be other entities."""
    condition = use.node
    subject = condition.first("entity_id", "entity")
    if not subject and use.owner:
        subject = use.owner.node["entity"]
    entities = [name for node in subject.as_list() for name in entity_ids(node)]
    is_about_state = condition["condition"].text in ("", "state") and "attribute" not in condition
    for key in ("state", "state_not", "above", "below"):
        for value in condition[key].as_list():
            if looks_like_entity(value.text):
                # A state that is no entity's id is compared as text.
                is_certain = key in ("above", "below") and use.certainty is not Certainty.SPARE
                references.add(Reference("entity", value.text, value, is_certain))
            elif is_about_state and use.is_built_in and key.startswith("state"):
                _add_state(references, entities, value)


def _add_state(references: References, entities: list[str], value: Node) -> None:
    is_literal = value.kind is Kind.WRITTEN and not value.is_template and not has_placeholder(value)
    if entities and value.text and is_literal:
        references.states.append(StateUse(tuple(entities), value.text, value))


def _add_template(references: References, node: Node) -> None:
    """Where a card fills in part of a template, only the names that it leaves alone count."""
    if not has_placeholder(node):
        references.add_template(node)
    elif not re.match(r"\s*(\[\[\[|\$\{)", node.text):
        filled_in = node.holding(PLACEHOLDER.sub(_FILLED_IN, node.text))
        for kind, name, certain in references.analyse(filled_in)["names"]:
            if _FILLED_IN not in name:
                references.add(Reference(kind, name, node, certain, by_name=True))
