"""What of the home a template looks at."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from hassay.ha.domains import ENTITY_ID, REGISTRY_ID, names
from hassay.logic.templates.expressions import Expression
from hassay.logic.templates.values import ANY, Type, Value

# What the first argument of each function, filter or test names.
TAKES = {
    name: kind
    for kind, functions in {
        "entity": """states is_state state_attr is_state_attr has_value expand state_translated
            state_attr_translated is_hidden_entity config_entry_id entity_name""",
        "area": "area_entities area_devices",
        "floor": "floor_areas floor_entities",
        "label": "label_entities label_devices label_areas",
        "device": "device_entities",
        "entity or device": """device_attr is_device_attr device_id device_name area_id area_name
            floor_id floor_name labels closest distance""",
    }.items()
    for name in names(functions)
}
TAKE_MANY = ("expand", "closest", "distance")
_TAKE_AN_ATTRIBUTE = ("state_attr", "is_state_attr", "state_attr_translated")
_CLOCK = names("now utcnow today_at relative_time time_since time_until")
_REGISTRIES = ("area", "floor", "label", "device", "is_device", "integration", "config_entry")
# Filters that are given the name of a filter or a test, and at which operand.
_NAME_TAKERS = {
    "map": ("filter", 1),
    **dict.fromkeys(("select", "reject"), ("test", 1)),
    **dict.fromkeys(("selectattr", "rejectattr"), ("test", 2)),
}

ReadKind = Literal[
    "entity", "attribute", "device", "area", "floor", "label",
    "members",  # of a group, through `expand`
    "domain",  # every entity of one
    "everything",
    "registry",
    "time",
]  # fmt: skip


class Read(NamedTuple):
    """`name` is empty where only a run can tell it, and for the kinds that have none."""

    kind: ReadKind
    name: str
    expression: Expression
    attribute: str = ""


def reads_of(expression: Expression) -> Iterator[Read]:
    operands = [operand.value for operand in expression.operands]
    if expression.callee:
        yield from _of_function(expression, expression.callee, operands)
        if passed := function_passed_to(expression):
            position = _NAME_TAKERS[expression.name][1]
            items = operands[0].items if position == 1 else ANY
            yield from _of_function(expression, passed[1], [items, *operands[position + 1 :]])
        if expression.kind == "filter":  # selectattr('attributes.mode'), map(attribute=...)
            paths = (
                str(o.value.only)
                for o in (*expression.operands[1:2], *expression.keywords.values())
            )
            named = (path.split(".")[1] for path in paths if path.startswith("attributes."))
            entities = [
                o.source.entity if o.source else ""
                for o in operands[0].items.without(Type.NONE).options
            ]
            yield from (Read("attribute", e, expression, name) for name in named for e in entities)
    elif expression.kind in ("attribute", "item"):
        yield from _of_look_up(expression, operands[0])
    parent = expression.parent
    if not (parent and parent.kind in ("attribute", "item") and parent.operands[0] is expression):
        for option in expression.value.options:
            if option.type is Type.STATES:
                domain = option.source.entity if option.source else ""
                yield Read("domain" if domain else "everything", domain, expression)


def function_passed_to(expression: Expression) -> tuple[str, str] | None:
    """`("test", "is_state")` for `select('is_state', 'on')`."""
    if expression.kind != "filter" or expression.name not in _NAME_TAKERS:
        return None
    kind, position = _NAME_TAKERS[expression.name]
    written = [o for o in expression.operands[position : position + 1] if o.kind == "constant"]
    return (kind, str(written[0].value.only)) if written else None


def _of_function(expression: Expression, name: str, operands: list[Value]) -> Iterator[Read]:
    if name in _CLOCK:
        yield Read("time", "", expression)
    if name == "closest":
        yield Read("everything", "", expression)
    if name in ("areas", "floors", "labels") or name.startswith(
        tuple(f"{r}_" for r in _REGISTRIES)
    ):
        yield Read("registry", "", expression)
    if name not in TAKES:
        return
    for operand in operands if name in TAKE_MANY else operands[:1]:
        for text in _texts(operand):
            kind = TAKES[name]
            if kind == "entity or device":
                kind = "device" if REGISTRY_ID.fullmatch(text) else "entity"
                if kind == "entity" and not ENTITY_ID.fullmatch(text.lower()):
                    continue
            text = text.lower() if kind == "entity" else text
            yield Read(kind, text, expression)  # type: ignore[arg-type]
            if name == "expand":
                yield Read("members", text, expression)
            elif name in _TAKE_AN_ATTRIBUTE and len(operands) > 1:
                yield from (Read("attribute", text, expression, a) for a in _texts(operands[1]))


def _of_look_up(expression: Expression, holder: Value) -> Iterator[Read]:
    keys = _texts(expression.operands[1].value) if expression.kind == "item" else [expression.name]
    for option in holder.options:
        entity = option.source.entity if option.source else ""
        if option.type is Type.STATES:
            found = (o.source for o in expression.value.options if o.type is Type.STATE)
            yield from (Read("entity", source.entity, expression) for source in found if source)
            if "" in keys:
                yield Read("domain", entity, expression)
        elif option.type is Type.STATE:
            yield Read("entity", entity, expression)
        elif option.type is Type.MAPPING and entity:
            yield from (Read("attribute", entity, expression, key) for key in keys)
    if "attributes" in keys:
        yield Read("attribute", "", expression)


def _texts(value: Value) -> list[str]:
    """Each text that it can be or hold, and an empty one if it can be others."""
    flat = (
        value.without(Type.LIST)
        | Value(tuple(o for o in value.options if o.type is Type.LIST)).items
    )
    known = [text for text in flat.constants if isinstance(text, str)]
    return known if flat.is_finite else [*known, ""]
