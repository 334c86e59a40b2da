"""Keeps codes and secrets in action data out of a report."""

from collections.abc import Iterable, Iterator
from typing import Any

from hassay.credentials import MASK, mask_credentials
from hassay.project.nodes import Location, Node
from hassay.project.project import Project
from hassay.report.redact import Redactor


class Masker:
    """A code is masked under its own key, and wherever else it turns up."""

    def __init__(self, projects: Iterable[Project], data: Iterable[Any]) -> None:
        self._secrets = [node for project in projects for node in project.secrets.values()]
        written = [routine.body.plain() for project in projects for routine in project.routines]
        codes = {str(code) for holder in (*written, *data) for code in _codes(holder)}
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
