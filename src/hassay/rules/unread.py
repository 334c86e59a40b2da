"""What the parts of a configuration that did not load may define."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hassay.ha.domains import ACTION_PER_KEY, ENTITY_DOMAINS, HELPERS, LOGIC, PLATFORMS, names
from hassay.project.definitions import slug
from hassay.project.project import Project
from hassay.source.nodes import Kind, Location, Node
from hassay.source.problems import Problem

UNREAD = "not checked, since a file that could not be read may define them"

_ANY = ENTITY_DOMAINS | ACTION_PER_KEY
# Their ids are written out as keys, so a file that defines one has it in its text.
_KEYED = HELPERS | ACTION_PER_KEY
_WRITTEN_IDS = HELPERS | names("automation homeassistant script template")  # by platform
_MAKERS = LOGIC | names("command_line knx modbus mqtt multiscrape rest scrape sql")


def may_be_unloaded(project: Project, name: str) -> bool:
    """Whether a file that did not load may define this. That file is the thing to report."""
    inventory = project.inventory
    domain, _, object_id = name.partition(".")
    entry = inventory.registry.get(name)
    has_written_id = entry is not None and entry["platform"] in _WRITTEN_IDS
    own_id = slug(entry.get("unique_id")).split("_") if entry and has_written_id else []
    # Anything else would be in the snapshot, unless this very change adds it.
    is_own = name in inventory.removed or not inventory.knows_entities or domain in ACTION_PER_KEY
    for domains, words in _unread(project):
        is_readable = words is not None and (domain in _KEYED or has_written_id)
        is_named = words and (object_id in words or (own_id and all(p in words for p in own_id)))
        if domain in domains and (is_named or (is_own and not is_readable)):
            return True
    return False


def has_unread_files(project: Project) -> bool:
    tops = (project.configuration.root, *project.dashboards)
    return bool(project.sources.withheld or _unread(project)) or any(
        top.kind is Kind.BROKEN for top in tops
    )


@lru_cache(maxsize=1)
def _unread(project: Project) -> list[tuple[frozenset[str], str | None]]:
    """For each such part, the domains that it could add to, and its words if they are known."""
    problems = project.sources.problems.get("missing-include", ())
    absent = {p.location for p in problems if isinstance(p, Problem)} | set(
        project.sources.withheld
    )
    return [
        (domains, _words(project, node.location, absent))
        for node, domains in _places_of_definitions(project)
        if node.kind is Kind.BROKEN
    ]


def _words(project: Project, location: Location, absent: set[Location]) -> str | None:
    text = project.sources.texts.get(location.file)
    if location in absent or text is None:
        return None
    # An unreadable file's includes were not followed, though those of the others were.
    is_whole_file = location.file not in _files_read(project)
    if is_whole_file and "!include" in text:
        return None
    return slug(re.sub(r"\w+\.\w+", " ", text))  # uses are not definitions


@lru_cache(maxsize=1)
def _files_read(project: Project) -> set[str]:
    nodes = project.configuration.root.walk()
    return {node.location.file for node in nodes if node.kind is not Kind.BROKEN}


def _places_of_definitions(project: Project) -> Iterator[tuple[Node, frozenset[str]]]:
    configuration = project.configuration
    core = configuration.root["homeassistant"]
    for holder in (configuration.root, core, core["packages"], *configuration.packages):
        yield holder, _ANY
    for domain, sections in configuration.by_domain.items():
        for body in (section.body for section in sections):
            if domain in PLATFORMS - {"scene"}:
                yield from ((node, frozenset({domain})) for node in body.walk())
            elif domain in _ANY:  # what is broken within an entry leaves the entry's name
                entries = [body, *body.as_list()]
                entries += [e for m in entries for key, e in m.items() if m.key(key) is m]
                yield from ((node, frozenset({domain})) for node in entries)
            elif domain in _MAKERS - {"homeassistant"}:
                yield from ((node, PLATFORMS - {"scene"}) for node in body.walk())
