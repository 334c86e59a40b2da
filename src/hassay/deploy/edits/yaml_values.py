"""What a YAML file means, apart from its layout, and the three-way merge of that."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import yaml
from yaml.constructor import SafeConstructor

from hassay.source.sources import MAX_VALUES
from hassay.source.yaml_file import STANDARD_TAG

_ROUTINE_KEYS = ("triggers", "trigger", "use_blueprint", "entities", "sequence")

# A Scalar, a list, or a dict with Scalar keys. None is absent.
Value = Any


class Unmergeable(Exception):
    """Not as YAML. It can still be merged by lines."""


@dataclass(frozen=True)
class Scalar:
    tag: str
    meaning: str
    node: yaml.ScalarNode | None = field(default=None, compare=False, repr=False)


def _text(word: str) -> Scalar:
    return Scalar(f"{STANDARD_TAG}str", word)


def value_of(node: yaml.Node, seen: Iterator[int] | None = None) -> Value:
    seen = seen or count()
    if next(seen) > MAX_VALUES:
        raise Unmergeable
    if isinstance(node, yaml.ScalarNode):
        # Home Assistant saves `on` as `true`, and 0:30 as 30.
        is_typed = node.tag.removeprefix(STANDARD_TAG) in ("bool", "int", "float", "null")
        meaning = repr(SafeConstructor().construct_object(node)) if is_typed else node.value
        return Scalar(node.tag, meaning, node)
    if not node.tag.startswith(STANDARD_TAG):
        raise Unmergeable
    if isinstance(node, yaml.SequenceNode):
        return [value_of(child, seen) for child in node.value]
    own: dict[Scalar, Value] = {}
    inherited: dict[Scalar, Value] = {}
    for key_node, child in node.value:
        key, value = value_of(key_node, seen), value_of(child, seen)
        if not isinstance(key, Scalar) or key in own:
            raise Unmergeable
        if key.tag != f"{STANDARD_TAG}merge":
            own[key] = value
            continue
        for parent in value if isinstance(value, list) else [value]:
            if not isinstance(parent, dict):
                raise Unmergeable
            inherited = parent | inherited
    return inherited | own


def node_of(value: Value) -> yaml.Node:
    if isinstance(value, Scalar):
        assert value.node
        return yaml.ScalarNode(value.tag, value.node.value, style=value.node.style or None)
    if isinstance(value, list):
        return yaml.SequenceNode(f"{STANDARD_TAG}seq", [node_of(item) for item in value])
    pairs = [(node_of(key), node_of(child)) for key, child in value.items()]
    return yaml.MappingNode(f"{STANDARD_TAG}map", pairs)


def frozen(value: Value) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, frozen(child)) for key, child in value.items())
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def holds_routines(*sides: Value) -> bool:
    """Whether these are versions of a file of automations, scripts or scenes."""
    filled = [side for side in sides if side]
    if filled and all(isinstance(side, dict) for side in filled):
        return all(_is_routine(item) for side in filled for item in side.values())
    return bool(filled) and by_id(*filled) is not None


def by_id(*sides: Value) -> list[dict[Hashable, Value]] | None:
    """Lists of automations or scenes as mappings, if each entry can be told from the others."""
    if not all(isinstance(side, list) and all(map(_is_routine, side)) for side in sides):
        return None
    key = _text("id")
    # An editor gives an id to each entry that lacks one, so those are known by name throughout.
    unnumbered = {_name(item) for side in sides for item in side if key not in item}
    if None in unnumbered:
        return None
    mappings: list[dict[Hashable, Value]] = [
        {_name(i) if _name(i) in unnumbered else (key, frozen(i[key])): i for i in side}
        for side in sides
    ]
    return mappings if list(map(len, mappings)) == list(map(len, sides)) else None


def _is_routine(item: Value) -> bool:
    if not isinstance(item, dict) or _text("type") in item:  # a card has `entities` too
        return False
    return any(_text(key) in item for key in _ROUTINE_KEYS)


def _name(item: dict[Scalar, Value]) -> Hashable:
    return frozen(item.get(_text("alias")) or item.get(_text("name")))


def merged(ours: Value, base: Value, live: Value, prefer_ours: bool) -> Value:
    if live in (base, ours):
        return ours
    if ours is not None and live is not None:
        if isinstance(ours, dict) and isinstance(live, dict) and isinstance(base, dict):
            return _merged_entries(ours, base, live, prefer_ours)
        if mappings := by_id(ours, base or [], live):
            ours_by_id, base_by_id, live_by_id = mappings
            return [*_merged_entries(ours_by_id, base_by_id, live_by_id, prefer_ours).values()]
    if ours == base:
        return live
    sides = (ours, base, live)
    if all(isinstance(side, list) for side in sides) and len(ours) == len(base) == len(live):
        return _merged_steps(ours, base, live, prefer_ours)
    return ours if prefer_ours else live


def _merged_entries(
    ours: dict[Any, Value], base: dict[Any, Value], live: dict[Any, Value], prefer_ours: bool
) -> dict[Any, Value]:
    entries = (
        (key, merged(ours.get(key), base.get(key), live.get(key), prefer_ours))
        for key in interleaved(ours, live)
    )
    return {key: value for key, value in entries if value is not None}


def _merged_steps(
    ours: list[Value], base: list[Value], live: list[Value], prefer_ours: bool
) -> list[Value]:
    """Steps have no ids, so they are matched by place, and only if neither side moved one."""
    for side in (ours, live):
        if any(step != was and step in base for step, was in zip(side, base, strict=True)):
            return ours if prefer_ours else live
    return [
        theirs if mine == was or not (prefer_ours or theirs == was) else mine
        for mine, was, theirs in zip(ours, base, live, strict=True)
    ]


def interleaved(first: Iterable[Hashable], second: Iterable[Hashable]) -> list[Hashable]:
    """The first's order. Each key that it lacks goes before the one that follows it."""
    before: dict[Hashable, list[Hashable]] = {key: [] for key in first}
    waiting: list[Hashable] = []
    for key in second:
        if key in before:
            before[key], waiting = waiting, []
        else:
            waiting.append(key)
    return [*(key for last, others in before.items() for key in (*others, last)), *waiting]


def likely_base(versions: Sequence[Value], live: Value) -> Value:
    """Each live entry if the repository ever held it, or else its first version. Newest first."""
    is_list = isinstance(live or versions[0], list)
    base: dict[Hashable, Value] = {}
    for version in filter(None, versions):
        pair = by_id(version, live or []) if is_list else [version, live or {}]
        if not pair or not isinstance(pair[0], dict):
            continue
        for key, entry in pair[1].items():
            place = frozen(entry) if is_list else key  # ids differ in kind between versions
            if key in pair[0] and base.get(place) != entry:
                base[place] = pair[0][key]
    return list(base.values()) if is_list else base
