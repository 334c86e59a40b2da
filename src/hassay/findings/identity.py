"""What makes a finding the same one in another run: its rule, its owner and its subject."""

import hashlib
import json
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from hassay.privacy.credentials import mask_credentials
from hassay.project.project import Project
from hassay.source.nodes import Kind, Location, Node
from hassay.source.problems import Problem

# What tells an entry from the others in its list, surest first.
_NAMING_KEYS = ("unique_id", "id", "name", "platform")
# An owner is a domain, a list in it and an entry of that, at most. Below are its own settings.
_OWNER_DEPTH = 3


class Owners:
    """Which automation, script, entry or file each place of a project belongs to."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._index: dict[Location, tuple[str, str]] = {}
        self._unread = self._claims()

    @staticmethod
    @lru_cache(maxsize=2)
    def of_project(project: Project) -> "Owners":
        return Owners(project)

    def of(self, problem: Problem) -> str:
        return self._owner_and_key(problem)[0]

    def fingerprint(self, rule: str, problem: Problem) -> str:
        owner, key = self._owner_and_key(problem)
        at = problem.at
        if isinstance(at, Node) and at.secret:  # a digest of a short secret would give it away
            what = [key, f"!secret {at.secret}"]
        elif problem.subject:
            what = [problem.subject]
        elif isinstance(at, Node):
            what = [key, _content(key, at)]
        else:
            what = [self._project.sources.line(at.file, at.line).partition(":")[0].strip()]
        return hashlib.sha256(json.dumps([rule, owner, *what]).encode()).hexdigest()[:16]

    def exists(self, owner: str) -> bool:
        sources = self._project.sources
        return owner in self._names or owner in sources.texts or owner in sources.shown

    def _owner_and_key(self, problem: Problem) -> tuple[str, str]:
        found = self._claim_on(problem.location) if isinstance(problem.at, Node) else None
        return found or (problem.location.file, "")

    @cached_property
    def _names(self) -> set[str]:
        self._claim_on(None)
        return {owner for owner, _ in self._index.values()}

    def _claim_on(self, wanted: Location | None) -> tuple[str, str] | None:
        """By location, since a blueprint's nodes are copied. The first claim on one stands."""
        if wanted in self._index:
            return self._index[wanted]
        for location, owner, key in self._unread:
            self._index.setdefault(location, (owner, key))
            if location == wanted:
                return owner, key
        return None

    def _claims(self) -> Iterator[tuple[Location, str, str]]:
        project = self._project
        for routine in project.routines:
            if routine.domain in ("automation", "script"):
                owner = re.sub(
                    r"#\d+$", "", routine.id
                )  # which of two alike comes first may change
                yield routine.heading.location, owner, ""
                yield from _places(routine.source, owner, 1)
        for domain, sections in project.configuration.by_domain.items():
            for section in sections:
                yield section.key.location, domain, ""
                body = section.body
                if domain == "homeassistant" and body.is_mapping:  # each package has its sections
                    body = body.holding({k: v for k, v in body.items() if k != "packages"})
                yield from _places(body, domain, _OWNER_DEPTH)
        tops = (*project.configuration.blueprints.values(), *project.dashboards)
        for top in dict.fromkeys((*tops, *project.made_in_ui.everything)):
            yield from _places(top, top.location.file, 1)


def _places(top: Node, name: str, depth: int) -> list[tuple[Location, str, str]]:
    """Positions in lists are left out, so that adding an entry changes nothing about the rest."""
    found = []

    def add(node: Node, owner: str, room: int, key: str) -> None:
        if isinstance(node.value, list):
            for item in node.value:
                label = item.first(*_NAMING_KEYS) if room else None
                if label and label.value is not None and not (label.secret or label.children()):
                    add(item, f"{owner}:{label.value}", room - 1, key)
                else:
                    add(item, owner, room, key)
        found.append((node.location, owner, key))
        for name, child in node.items():
            is_entry = room > 0 and isinstance(child.value, dict | list)
            inner = f"{owner}:{name}" if is_entry else owner
            found.append((node.key(name).location, inner, key))
            add(child, inner, room - is_entry, str(name))

    add(top, name, depth - 1, "")
    return found


def _content(key: str, node: Node) -> str:
    if node.is_mapping and key:  # a step or an entry, told from its neighbours by its shape
        kind = node.first("action", "service", "trigger", "condition")
        shape = sorted(str(name) for name, _ in node.items() if name not in ("alias", "enabled"))
        return " ".join([*shape, "" if kind.secret or kind.is_template else kind.text])
    if node.is_mapping or node.is_list or node.kind is not Kind.WRITTEN:
        return ""
    return mask_credentials(f"{key}: {' '.join(str(node.value).split())}")
