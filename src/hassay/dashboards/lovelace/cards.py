"""A Lovelace dashboard taken apart: its views, cards and rows, and what stands in each."""

import re
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from hassay.dashboards.lovelace.card_types import BUILT_IN
from hassay.ha.domains import names
from hassay.source.nodes import Kind, Node

# Card variables, JavaScript and auto-entities' stand-in. `${{ x }}` is a price in Jinja.
PLACEHOLDER = re.compile(r"\[\[\s*[\w.-]+\s*\]\]|\[\[\[|\$\{(?![{%#])[^}]*\}?|\bthis\.entity_id\b")

_GESTURE = re.compile(r"(icon_|image_)?(tap|hold|double_tap)_action")
_ENTITY_KEYS = names("entity entity_id entity_ids entities camera_image image_entity")
_NEVER_IDS = names(
    """type name title heading label icon path navigation_path url url_path theme attribute
    event_type state_filter state_image state_content filter grid_options view_layout styles"""
)
# Cards such as floorplan name the shapes of a drawing, often after the entities that they show.
_DRAWING_KEYS = names("element elements element_id element_ids object_id object_ids class")
# What each key of a built-in piece holds, by the piece's role and type; "" is any type.
_CHILDREN = {
    ("view", ""): {"cards": "card", "sections": "section", "badges": "badge"},
    ("section", ""): {"cards": "card"},
    ("card", ""): {"cards": "card", "card": "card", "features": "feature"},
    ("card", "entities"): {
        "entities": "row",
        "header": "header or footer",
        "footer": "header or footer",
    },
    ("card", "entity"): {"footer": "header or footer"},
    ("card", "statistic"): {"footer": "header or footer"},
    ("card", "heading"): {"badges": "heading badge", "entities": "heading badge"},
    ("card", "picture-elements"): {"elements": "element"},
    ("element", "conditional"): {"elements": "element"},
    ("row", "conditional"): {"row": "row"},
}
_ONE_ONLY = names("card row header footer")
_DEFAULT_TYPES = {
    "view": "masonry",
    "section": "grid",
    "badge": "entity",
    "heading badge": "entity",
}


class Certainty(Enum):
    """How sure it is that the frontend gets a piece as it is written."""

    DIRECT = "direct"
    WRAPPED = "wrapped"  # a custom card hands it on, and may fill it in first
    SPARE = "spare"  # a template or a variable, which may be overridden or unused


@dataclass(frozen=True)
class Card:
    """A view, section, card, badge, row, element or feature."""

    role: str
    node: Node
    type: str  # as written, or else the default; empty where there is neither
    certainty: Certainty

    @property
    def is_built_in(self) -> bool:
        return self.type in BUILT_IN[self.role]


class Use(NamedTuple):
    """A value, and whether it is the frontend's own code that reads it."""

    node: Node
    certainty: Certainty
    is_built_in: bool
    owner: Card | None = None


@dataclass
class Layout:
    pieces: list[Card] = field(default_factory=list)
    not_lists: list[tuple[str, Node]] = field(default_factory=list)  # by key
    entities: list[Use] = field(default_factory=list)  # where an entity id belongs
    actions: list[Use] = field(default_factory=list)  # `tap_action` and its kind
    calls: list[Use] = field(default_factory=list)  # rows and elements that call an action
    targets: list[Use] = field(default_factory=list)
    conditions: list[Use] = field(default_factory=list)
    templates: list[Node] = field(default_factory=list)
    words: list[Node] = field(default_factory=list)  # other text, which may hold an id


@lru_cache(maxsize=64)
def layout_of(dashboard: Node) -> Layout:
    reader = _Reader()
    for key, value in dashboard.items():
        if key == "views":
            reader.pieces("view", key, value, Certainty.DIRECT)
        else:
            reader.options(str(key), value, Certainty.SPARE, None)
    return reader.layout


def has_placeholder(node: Node) -> bool:
    return bool(PLACEHOLDER.search(node.text))


class _Reader:
    def __init__(self) -> None:
        self.layout = Layout()

    def pieces(
        self, role: str, key: str, holder: Node, certainty: Certainty, default: str = ""
    ) -> None:
        if holder.value is None or has_placeholder(holder):
            return
        if key in _ONE_ONLY:
            self._piece(role, holder, certainty, default)
        elif holder.is_list:
            for node in holder.value:
                self._piece(role, node, certainty, default)
        else:
            if certainty is Certainty.DIRECT:
                self.layout.not_lists.append((key, holder))
            self.options("card" if role == "card" else key, holder, Certainty.SPARE, None)

    def _piece(self, role: str, node: Node, certainty: Certainty, default: str) -> None:
        if node.kind is not Kind.WRITTEN or node["disabled"].value is True:
            return
        if node.text and role in ("row", "badge", "heading badge"):
            self.layout.entities.append(Use(node, certainty, True))
            return
        if role == "row" and "entity" in node:
            default = "simple-entity"
        written = node["type"].text or default or _DEFAULT_TYPES.get(role, "")
        piece = Card(role, node, written, certainty)
        self.layout.pieces.append(piece)
        if not node.is_mapping:
            self.options("", node, Certainty.SPARE, None)
        elif piece.is_built_in:
            self._built_in(piece)
        else:
            self._custom(piece)

    def _built_in(self, piece: Card) -> None:
        node, certainty = piece.node, piece.certainty
        children = _CHILDREN.get((piece.role, piece.type)) or _CHILDREN.get((piece.role, ""), {})
        is_call = piece.role in ("row", "element") and ("action" in node or "service" in node)
        if is_call:
            self.layout.calls.append(Use(node, certainty, True, piece))
        for key, value in node.items():
            if key in children:
                default = "entities" if piece.type == "entity-filter" else ""
                self.pieces(children[key], key, value, certainty, default)
            elif piece.role == "view" and key in ("header", "footer", "sidebar"):
                self.pieces("card", "card", value["card"], certainty)
                self.pieces("section", "sections", value["sections"], certainty)
            elif key == "area" and piece.type == "area":
                self.layout.targets.append(Use(value.holding({"area_id": value}), certainty, True))
            elif key in ("strategy", "card_mod", "uix"):
                self.options(key, value, Certainty.SPARE, None)
            elif not (is_call and key in ("action", "service", "data", "service_data", "target")):
                self.options(str(key), value, certainty, piece)

    def _custom(self, piece: Card) -> None:
        inside = Certainty.SPARE if piece.certainty is Certainty.SPARE else Certainty.WRAPPED
        for key, value in piece.node.items():
            if key == "visibility":  # the frontend reads this one for every card
                self._conditions(value, piece.certainty, piece)
            elif piece.role == "view" and key in ("badges", "sections"):
                self.pieces(_CHILDREN["view", ""][key], key, value, inside)
            else:
                self.options(str(key), value, inside, None)

    def options(self, key: str, node: Node, certainty: Certainty, owner: Card | None) -> None:
        """Any other value. `owner` is the built-in piece that reads it, if one does."""
        is_built_in = owner is not None
        if key == "filter" or key.startswith(("exclude", "hidden")) or key.endswith("_prefix"):
            return
        if _GESTURE.fullmatch(key) or (key.endswith("_action") and "action" in node):
            self.layout.actions.append(Use(node, certainty, is_built_in, owner))
        elif key == "visibility" or (key == "conditions" and is_built_in):
            self._conditions(node, certainty, owner)
        elif key == "target" and node.is_mapping:
            self.layout.targets.append(Use(node, certainty, is_built_in))
        elif key in ("card", "cards") and not is_built_in and not node.text:
            self.pieces("card", key, node, certainty)
        elif node.is_list:
            for item in node.value:
                self.options(key, item, certainty, owner)
        elif node.is_mapping:
            self._mapping(key, node, certainty, owner)
        elif node.text:
            self._text(key, node, certainty, owner)

    def _mapping(self, key: str, node: Node, certainty: Certainty, owner: Card | None) -> None:
        if key in ("variables", "default", "data", "service_data"):
            certainty, owner = Certainty.SPARE, None
        elif owner and node["type"].text.startswith("custom:"):
            self._custom(Card("row", node, node["type"].text, certainty))
            return
        for name, child in node.items():
            self.options(str(name), child, certainty, owner)

    def _text(self, key: str, node: Node, certainty: Certainty, owner: Card | None) -> None:
        if key in _ENTITY_KEYS:
            self.layout.entities.append(Use(node, certainty, owner is not None, owner))
        if node.is_template:
            self.layout.templates.append(node)
        elif key not in _ENTITY_KEYS and key not in _NEVER_IDS | _DRAWING_KEYS and "." in node.text:
            self.layout.words.append(node)

    def _conditions(self, holder: Node, certainty: Certainty, owner: Card | None) -> None:
        for condition in holder.as_list():
            if condition["enabled"].value is False:
                continue
            self.layout.conditions.append(Use(condition, certainty, owner is not None, owner))
            for key, value in condition.items():
                if key == "conditions":
                    self._conditions(value, certainty, owner)
                elif key not in ("condition", "state", "state_not", "above", "below"):
                    self.options(str(key), value, certainty, owner)
