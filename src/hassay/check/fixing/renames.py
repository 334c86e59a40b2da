"""Every place in a repository's files that names an entity by the id that it used to have."""

import re
from collections.abc import Iterator

from hassay.findings.edits import Edit
from hassay.ha.domains import names
from hassay.project.project import Project
from hassay.source.nodes import Kind, Node
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget, parse_yaml
from hassay.testing.discovery import is_yaml_test, walk

_PROSE = names("alias description example metadata note")
# Under these, text that is an entity's id is something else. A script's action keeps its name.
_NOT_AN_ENTITY = names(
    """action perform_action service service_template call called not_called trigger platform
    condition event event_type id unique_id default_entity_id object_id name title message label
    tag topic payload path"""
)
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_JOINED = r"~+%"


def renaming(project: Project, old: str, new: str) -> Iterator[Edit]:
    references = [one for one in project.references if one.name == old]
    certain = {one.node for one in references if one.kind == "entity" and one.certain}
    actions = {one.node for one in references if one.kind == "action"}
    configuration = project.configuration
    tops = [configuration.root, *configuration.blueprints.values(), *project.dashboards]
    documents = [(project.sources, top) for top in (*tops, *project.macros.values())]
    for sources, top in (*documents, *_tests(project)):
        for key, node in _scalars(top, "", new):
            if old not in node.text.lower() or node in actions:
                continue
            if "[[[" in node.text:  # a card's JavaScript
                pattern = _quoted(old)
            elif node.is_template:
                named = (tuple(name[:2]) for name in project.references.analyse(node)["names"])
                if ("entity", old) not in named or (key in _NOT_AN_ENTITY and _is_action(old)):
                    continue
                pattern = _in_template(old, new)
            elif node in certain or (node.text.lower() == old and key not in _NOT_AN_ENTITY):
                pattern = rf"(?<![\w.&])({re.escape(old)})(?![\w.])"
            else:
                continue
            yield from _replacing(sources, node, pattern, new)


def _is_action(entity_id: str) -> bool:
    return entity_id.startswith(("script.", "notify."))


def _scalars(node: Node, key: str, new: str) -> Iterator[tuple[str, Node]]:
    """Each with the key that it is under."""
    if key in _PROSE or node.secret or node.kind is not Kind.WRITTEN:
        return
    if node.is_list:
        for item in node.value:
            yield from _scalars(item, key, new)
    elif node.is_mapping:
        for name, child in node.items():
            if new not in node:  # or one of the two would be lost
                yield "", node.key(name)
            yield from _scalars(child, str(name), new)
    else:
        yield key, node


def _quoted(text: str) -> str:
    """Whole, and not a piece of a longer id. YAML may have doubled or escaped the quotes."""
    return rf"""(?<=['"])({re.escape(text)})(?=(?:\\?['"])++(?!\s*[{_JOINED}]))"""


def _in_template(old: str, new: str) -> str:
    domain, object_id = old.split(".")
    forms = [
        _quoted(old),
        rf"""\bstates\.{domain}\[\s*(?:\\?['"])+({object_id})\\?['"]""",
        rf"%\}}\s*({re.escape(old)})(?=\s*\{{%)",  # {% if x %} light.a {% else %} ...
    ]
    if not new.split(".")[1][0].isdigit():  # which could not follow a dot
        forms.append(rf"\bstates\.({re.escape(old)})\b")
    return "|".join(forms)


def _replacing(sources: Sources, node: Node, pattern: str, new: str) -> Iterator[Edit]:
    file, first, column = node.location
    lines = [sources.line(file, number) for number in range(first, node.last_line + 1)] or [""]
    lines[-1] = lines[-1][: node.end_column - 1] if node.end_column else lines[-1]
    # Blanked, so that what is left keeps its columns.
    is_block = re.match(r"(?:[&!]\S* +)*[|>]", lines[0][column - 1 :]) and node.end_column
    lines[0] = "" if is_block else " " * (column - 1) + lines[0][column - 1 :]
    text = _COMMENT.sub(lambda comment: re.sub(".", " ", comment[0]), "\n".join(lines))
    for match in re.finditer(pattern, text, re.IGNORECASE):
        start, end = match.span(match.lastindex or 0)
        line, before_line = first + text.count("\n", 0, start), text.rfind("\n", 0, start)
        word = new if "." in text[start:end] else new.split(".")[1]
        yield Edit(file, line, start - before_line, end - before_line, word)


def _tests(project: Project) -> Iterator[tuple[Sources, Node]]:
    """Read apart, so that their faults are not taken for the configuration's."""
    sources, folder = Sources(project.root), project.root / project.settings.paths.tests
    for path in filter(is_yaml_test, walk(folder)):
        if (text := sources.read(path)) is not None:
            yield sources, parse_yaml(sources, sources.name(path), text, Budget(), lambda *_: None)
