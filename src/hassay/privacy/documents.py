"""The private values in loaded YAML: secrets where they are used, and those written inline."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from hassay.ha.domains import ENTITY_ID
from hassay.privacy.classifier import (
    Private,
    holds_secret,
    is_private,
    is_secret,
    is_secret_state,
    is_telling,
    kind_of,
)
from hassay.privacy.credentials import in_any_text, in_yaml
from hassay.privacy.values import Known
from hassay.source.nodes import Kind, Node
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget, parse_yaml

# Beside an entity's id, these hold one of its states.
_STATE_KEYS = ("value", "state", "to", "from", "not_to", "not_from", "option", "initial")
_COMPARED = re.compile(
    rf"""["']({ENTITY_ID.pattern})["'](?:\)[\w |]*[=!]= *|, *)(?:["']([^"']+)["']|(\d+))"""
)


def leaves(
    top: Node, label: str = "", mappings: list[Node] | None = None
) -> Iterator[tuple[str, Node]]:
    """Each single value, with the key that it is under. `mappings` gathers those on the way."""
    pending = [(label, top)]
    while pending:
        label, node = pending.pop()
        if isinstance(node.value, dict):
            pending += [(str(key), child) for key, child in node.value.items()]
            if mappings is not None:
                mappings.append(node)
        elif isinstance(node.value, list):
            pending += [(label, child) for child in node.value]
        else:
            yield label, node


def every_value_in(secrets: Node) -> Iterator[Known]:
    """Of a secrets file, or of one secret."""
    for label, node in leaves(secrets, secrets.secret or ""):
        yield from _as_known(node, label)
        yield from _within(node.text, label)


def private_values_in(documents: Iterable[Node]) -> Iterator[Known]:
    """A node that an anchor or a blueprint puts in several places has the labels of them all."""
    mappings: list[Node] = []
    found = [leaf for document in documents for leaf in leaves(document, mappings=mappings)]
    entities = set(_secret_entities(mappings))
    held = list(_states_of(entities, mappings))
    private = {node for _, node in held} | {
        node
        for label, node in found
        if node.kind is Kind.WRITTEN and (node.secret or is_private(label, node.value))
    }
    for label, node in (*found, *held):
        if node in private:
            yield from _as_known(node, label)
    texts = {(label, node.value) for label, node in found if isinstance(node.value, str)}
    for label, text in sorted(one for one in texts if " " in one[1] or len(one[1]) > 15):
        yield from _within(text, label)
        for name, quoted, number in _COMPARED.findall(text) if "state" in text else ():
            if (name in entities or holds_secret(name)) and re.search(r"\d", quoted or number):
                yield from (Known(quoted or number, one) for one in (label, name))


def ordinary_words_in(top: Node, private: Collection[str]) -> set[str]:
    """In lower case, and of the values that are no secret. An id's words count one by one."""
    texts = {str(node.value) for _, node in leaves(top) if not node.secret and node.value}
    plain = (text for text in texts if text not in private and not re.search(r"[=:{]", text))
    return set(re.findall(r"[a-z]+|\d+", " ".join(plain).lower()))


def private_values_in_text(text: str) -> Iterator[Known]:
    """For a YAML or JSON file on its own, which may not load."""
    tree = parse_yaml(Sources(Path()), "", text, Budget(), lambda tag, name: name.holding(None))
    yield from private_values_in([tree])
    for start, end in (*in_any_text(text), *in_yaml(text)):
        key = re.search(r"([\w-]+)\W*$", text[max(0, start - 80) : start])
        yield Known(text[start:end].strip("\\\"' "), key[1] if key else "")


def private_values_in_data(value: Any, label: str = "") -> Iterator[Known]:
    """For states, config entries and other JSON."""
    if isinstance(value, dict):
        for key, child in value.items():
            if key == "state" and is_secret_state(value):
                yield Known(str(child), str(value["entity_id"]))
            elif key != "services":  # whose fields have names and examples, and no values
                is_within = kind_of(label) is Private.SECRET and key in ("value", "key")
                yield from private_values_in_data(child, label if is_within else str(key))
    elif isinstance(value, list):
        for child in value:
            yield from private_values_in_data(child, label)
    elif is_secret(label, value) or (kind_of(label) is Private.ACCOUNT and "@" in str(value)):
        yield Known(str(value), label)


def _as_known(node: Node, label: str) -> Iterator[Known]:
    if is_telling(node.value):
        yield from (Known(text, label) for text in {str(node.value), node.bare} if text)


def _within(text: str, label: str) -> Iterator[Known]:
    for start, end in in_any_text(text):
        yield Known(text[start:end].strip("\\\"' "), label)


def _secret_entities(mappings: list[Node]) -> Iterator[str]:
    """Helpers that only their definition shows to hold a secret."""
    for mapping in mappings:
        for domain in {"input_text", "input_number"} & mapping.value.keys():
            for key, helper in mapping[domain].items():
                traits = {"mode": helper["mode"].text, "friendly_name": helper["name"].text}
                if holds_secret(f"{domain}.{key}", traits):
                    yield f"{domain}.{key}"


def _states_of(entities: set[str], mappings: list[Node]) -> Iterator[tuple[str, Node]]:
    """What such an entity starts with, is set to, or is compared with."""
    for mapping in mappings:
        for name, holder in _entities_beside(mapping):
            if name in entities or holds_secret(name):
                parts = (holder, holder.first("data", "data_template"))
                states = [part[key] for part in parts for key in _STATE_KEYS]
                for node in (one for state in (holder, *states) for one in state.as_list()):
                    if node.kind is Kind.WRITTEN and not node.is_template:
                        yield name, node


def _entities_beside(mapping: Node) -> Iterator[tuple[str, Node]]:
    for key, child in mapping.value.items():
        if key in ("entity_id", "target"):
            named = child["entity_id"] if key == "target" else child
            yield from ((name.text, mapping) for name in named.as_list() if name.text)
        elif key in ("input_text", "input_number"):
            yield from ((f"{key}.{name}", helper) for name, helper in child.items())
        elif isinstance(key, str) and "." in key:  # as in a scene
            yield key, child
