"""Keeps codes and secrets in action data out of a report."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any

from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of
from hassay.privacy.credentials import MASK, mask_credentials
from hassay.privacy.redact import Redactor
from hassay.project.project import Project
from hassay.protocol import Call
from hassay.replay.history import Change, History
from hassay.source.nodes import Location, Node


class Masker:
    """A code is masked under its own key, and wherever else it turns up."""

    def __init__(self, projects: Collection[Project], calls: list[Call], history: History) -> None:
        self._secrets = [node for project in projects for node in project.secrets.values()]
        written = [routine.body.plain() for project in projects for routine in project.routines]
        holders = (*written, *(call["data"] for call in calls))
        codes = {str(code) for holder in holders for code in _codes(holder)}
        for held in _held_by_entities(projects, calls, history):
            codes |= {held, held.removesuffix(".0")} - ANY_ENTITYS_STATES
        self._secrets += [Node(code, Location("")) for code in sorted(codes) if "{" not in code]
        self.redactor = Redactor(self)

    def values(self) -> Iterable[Node]:
        return self._secrets

    def data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {k: MASK if _is_private(k) else self.data(item) for k, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        masked = self.redactor.source_line(str(value))
        return value if masked == str(value) else masked


def _held_by_entities(
    projects: Collection[Project], calls: list[Call], history: History
) -> Iterator[str]:
    """What an entity such as input_text.door_pin has held, or is set to."""

    def holds_code(name: str) -> bool:
        if domain_of(name) not in ("input_text", "text", "input_number", "number"):
            return False
        modes = [p.inventory.attributes(name).get("mode") for p in projects]
        modes += [d.node["mode"].text for p in projects if (d := p.inventory.defined.get(name))]
        return "password" in modes or any(map(_is_private, name.partition(".")[2].split("_")))

    for call in calls:
        if "value" in call["data"] and any(map(holds_code, call["entity_id"])):
            yield str(call["data"]["value"])
    if names := set(filter(holds_code, history.entity_ids)):
        for record in chain(history.opening(names), history.records(names)):
            if isinstance(record, Change) and record.entity_id in names:
                yield record.state


def _is_private(key: object) -> bool:
    name = str(key).lower().replace("-", "_")
    probe = f"{name.replace('usercode', 'code').replace('passcode', 'code')}: x"
    return mask_credentials(probe) != probe


def _codes(value: Any, is_private: bool = False) -> Iterator[Any]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _codes(item, is_private or _is_private(key))
    elif isinstance(value, list):
        for item in value:
            yield from _codes(item, is_private)
    elif is_private and isinstance(value, str | int):
        yield value
