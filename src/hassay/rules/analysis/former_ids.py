"""Every place in a repository's files that surely names an entity by an id that it used to have."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.files import read_text
from hassay.dashboards.grafana.entities import naming
from hassay.findings.edits import Edit
from hassay.ha.domains import names
from hassay.logic.templates.reads import TAKES
from hassay.project.project import Project
from hassay.project.settings import SETTINGS_FILE
from hassay.source.nodes import UI, Kind, Location, Node
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget, parse_yaml

# Under these, text that is an entity's id is something else. A script's action keeps its name.
_ACTION_KEYS = names("action perform_action service service_template call called not_called")
_NOT_AN_ENTITY = _ACTION_KEYS | names(
    """trigger platform condition event event_type id unique_id default_entity_id object_id name
    title message label tag topic payload path alias description example note"""
)
# These are meant for an id that is gone. Given today's, the first would delete its history.
_FOR_FORMER_IDS = names("recorder.purge_entities homeassistant.update_entity_id")
_IN_AN_ADDRESS = (
    r"(?:/api/\w+_proxy(?:_stream)?/|media-source://(?:camera|image)/|entityId:|[?&]entity_id=)"
)
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_QUOTE = r"""\\?['"]"""  # YAML may have escaped or doubled it
_SPACE = r"(?:\s|\\n|\\ |\\$)*"


@dataclass(frozen=True)
class Use:
    node: Node
    edits: tuple[Edit, ...]


@lru_cache(maxsize=2)
def renamings(project: Project) -> list["Renaming"]:
    inventory = project.inventory
    pairs = sorted(inventory.renamed.items())
    pairs = [(old, new) for old, new in pairs if inventory.exists(new) > inventory.exists(old)]
    if not pairs:
        return []
    apart = _FilesApart(project)
    # A snapshot remembers every rename, and most were mended long ago.
    words = set(re.findall(r"\w+", " ".join(apart.with_the_rest.values()).lower()))
    return [Renaming(project, apart, *pair) for pair in pairs if pair[0].partition(".")[2] in words]


class _FilesApart:
    """Those that name entities, and are no part of the configuration."""

    def __init__(self, project: Project) -> None:
        self._sources = project.sources
        tests = project.root / project.settings.paths.tests
        scripts = project.folder / "python_scripts"
        self.tests = self._read(*tests.rglob("*.test.y*ml"))
        self.code = self._read(
            project.root / SETTINGS_FILE, *tests.rglob("*.py"), *scripts.glob("*.py")
        )
        records = project.settings.paths.snapshot, project.settings.paths.entities
        every = project.sources.texts | self.tests | self.code
        self.with_the_rest = {name: every[name] for name in sorted(every) if name not in records}

    def _read(self, *paths: Path) -> dict[str, str]:
        texts = {}
        for path in sorted(paths):
            name = self._sources.name(path)
            with suppress(CannotRun):  # whatever runs the file reports that
                texts[name] = self._sources.shown[name] = read_text(path, name)
        return texts


class Renaming:
    def __init__(self, project: Project, apart: _FilesApart, old: str, new: str) -> None:
        self._project, self._apart, self.old, self.new = project, apart, old, new
        self._id = re.escape(old)
        self._object_id = old.partition(".")[2]

    @cached_property
    def uses(self) -> list[Use]:
        every = (*self._in_yaml(), *self._in_code(), *self._in_grafana())
        uses = (
            Use(node, tuple(self._edits(node, pattern))) for node, pattern in dict(every).items()
        )
        return [use for use in uses if use.edits and not use.node.location.file.startswith(UI)]

    def mentions(self) -> Iterator[Location]:
        """Each line that has the id as a word, comments aside, whatever it means there."""
        word = re.compile(rf"^(?!\s*#).*(?<![\w-]){self._id}(?!\w)", re.MULTILINE)
        for name, text in self._apart.with_the_rest.items():
            for match in word.finditer(text) if self.old in text else ():
                yield Location(name, text.count("\n", 0, match.start()) + 1)

    def _in_yaml(self) -> Iterator[tuple[Node, str]]:
        project, old = self._project, self.old
        references = [one for one in project.references if one.name == old]
        certain = {one.node for one in references if one.kind == "entity" and one.certain}
        actions = {one.node for one in references if one.kind == "action"}
        for key, node in (pair for top in self._documents() for pair in self._scalars(top, "")):
            if self._object_id not in node.text.lower() or node in actions:
                continue
            forms = []
            if "[[[" in node.text:  # a card's JavaScript
                forms += [] if self._is_a_state else [self._quoted]
            elif node.is_template:
                forms += self._in_template(key, node)
            elif node in certain or (
                node.text.lower() == old and key not in _NOT_AN_ENTITY and not self._is_a_state
            ):
                forms.append(rf"(?<![\w.&])({self._id})(?![\w.])")
            # `states['light.a']`, or the key of an action's response.
            holder = r"\bstates" if self._is_a_state else r"[\w)\]]"
            forms.append(rf"{holder}\[\s*(?:{_QUOTE})+{self._quoted}")
            forms.append(rf"{_IN_AN_ADDRESS}({self._id})(?![\w.{{])")
            yield node, "|".join(forms)

    def _documents(self) -> Iterator[Node]:
        project = self._project
        yield project.configuration.root
        yield from (*project.configuration.blueprints.values(), *project.dashboards)
        yield from project.macros.values()
        sources = Sources(project.root)  # so that a test's faults are not the configuration's
        for name, text in self._apart.tests.items():
            if self._object_id in text.lower():
                yield parse_yaml(sources, name, text, Budget(), lambda *_: None)

    def _scalars(self, node: Node, key: str) -> Iterator[tuple[str, Node]]:
        """Each with the key that it is under. Where both ids stand together, one is to go."""
        if node.secret or node.kind is not Kind.WRITTEN:
            return
        if node.is_list:
            has_both = any(item.text == self.new for item in node.value)
            for item in node.value:
                if not (has_both and item.text == self.old):
                    yield from self._scalars(item, key)
        elif not node.is_mapping:
            yield key, node
        elif node.first("action", "service", "perform_action").text not in _FOR_FORMER_IDS:
            for name, child in node.items():
                if self.new not in node:
                    yield "", node.key(name)
                yield from self._scalars(child, str(name))

    def _in_template(self, key: str, node: Node) -> list[str]:
        named = (tuple(name[:2]) for name in self._project.references.analyse(node)["names"])
        if ("entity", self.old) not in named:
            return []
        domain = self.old.partition(".")[0]
        forms = [
            rf"\bstates\.{domain}\[\s*(?:{_QUOTE})+({self._object_id}){_QUOTE}",
            rf"\b(?:{'|'.join(TAKES)})\(\s*(?:{_QUOTE})+{self._quoted}",
        ]
        if not (self._is_a_state or (self._is_an_action and key in _ACTION_KEYS)):
            # The second is as in `{% if x %} light.a {% else %} ...`.
            forms += [self._quoted, rf"%\}}{_SPACE}({self._id})(?={_SPACE}\{{%)"]
        if not self.new.partition(".")[2][0].isdigit():  # which could not follow a dot
            forms.append(rf"(?:\b|(?<=\\n))states\.({self._id})\b")
        return forms

    def _in_code(self) -> Iterator[tuple[Node, str]]:
        """Python and TOML, line by line. There a script's id cannot be told from its action."""
        for name, text in self._apart.code.items():
            is_unclear = name != SETTINGS_FILE and (self._is_an_action or self._is_a_state)
            for number, line in enumerate(text.split("\n") if not is_unclear else (), 1):
                if self.old in line and not line.lstrip().startswith("#"):
                    yield Node(line, Location(name, number), number), self._quoted

    def _in_grafana(self) -> Iterator[tuple[Node, str]]:
        entities = self._project.inventory.entities
        is_alone = not any(one.partition(".")[2] == self._object_id for one in entities)
        for file in self._project.grafana:
            yield from naming(file, self.old, self.new, is_alone)

    @property
    def _quoted(self) -> str:
        """Whole, and not a piece of a longer id."""
        return rf"""(?<=['"])({self._id})(?=(?:{_QUOTE})++(?!\s*(?:[~+]|%(?!\}}))))"""

    @property
    def _is_an_action(self) -> bool:
        return self.old.startswith(("script.", "notify."))

    @cached_property
    def _is_a_state(self) -> bool:
        """A dropdown's options can be ids. They do not follow a rename, nor may what tests them."""
        project = self._project
        inventory = project.inventory
        written = (one.node["options"].as_list() for one in inventory.definitions)
        live = (inventory.attributes(name).get("options") for name in inventory.live)
        return (
            any(use.state == self.old for use in project.references.states)
            or any(option.text == self.old for options in written for option in options)
            or any(isinstance(options, list) and self.old in options for options in live)
        )

    def _edits(self, node: Node, pattern: str) -> Iterator[Edit]:
        file, first, column = node.location
        numbers = range(first, max(first, node.last_line) + 1)
        lines = [self._project.sources.line(file, number) for number in numbers]
        lines[-1] = lines[-1][: node.end_column - 1] if node.end_column else lines[-1]
        # Blanked, so that what is left keeps its columns.
        is_block = re.match(r"(?:[&!]\S* +)*[|>]", lines[0][column - 1 :]) and node.end_column
        lines[0] = "" if is_block else " " * (column - 1) + lines[0][column - 1 :]
        text = _COMMENT.sub(lambda comment: re.sub(".", " ", comment[0]), "\n".join(lines))
        for match in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE):
            start, end = match.span(match.lastindex or 0)
            line, before_line = first + text.count("\n", 0, start), text.rfind("\n", 0, start)
            word = self.new if "." in text[start:end] else self.new.partition(".")[2]
            yield Edit(file, line, start - before_line, end - before_line, word)
