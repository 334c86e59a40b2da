"""Filters, tests and functions in every branch of a template, against this version's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import jinja2
from homeassistant.helpers.template import Template, TemplateEnvironment
from jinja2 import nodes

from hassay.base.wording import did_you_mean
from hassay.engine import compiling
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.validation.verdicts import Verdicts
from hassay.ha.domains import ENTITY_DOMAINS
from hassay.source.nodes import Node

# Jinja supplies these inside macros and loops.
_IMPLICIT = ("caller", "loop", "super", "self", "returns")
_TAKE_AN_ID = ("states", "is_state", "state_attr", "is_state_attr", "has_value")
# Filters that are given the name of a filter or a test, and at which argument.
_NAME_TAKERS = {
    "map": ("filter", 0),
    **dict.fromkeys(("select", "reject"), ("test", 0)),
    **dict.fromkeys(("selectattr", "rejectattr"), ("test", 1)),
}


@contextmanager
def watch_templates() -> Iterator[set[str]]:
    """Collects the text of everything that Home Assistant compiles as a template without fault."""
    seen: set[str] = set()
    ensure_valid = Template.ensure_valid

    def watching(template: Any) -> None:
        ensure_valid(template)
        seen.add(template.template)

    Template.ensure_valid = watching
    try:
        yield seen
    finally:
        Template.ensure_valid = ensure_valid


def validate_template_names(
    hass: Any, loaded: LoadedConfig, texts: set[str], verdicts: Verdicts
) -> None:
    environment = TemplateEnvironment(hass)
    known = {
        "filter": set(environment.filters),
        "variable": loaded.variables,
        "test": set(environment.tests),
        "function": {*environment.globals, *_IMPLICIT, *loaded.variables},  # one can hold a macro
    }
    macros = {macro.text.strip() for macro in loaded.macros.values()}
    for text in sorted((texts | macros) & loaded.nodes_by_template.keys()):
        used = compiling.once(text, partial(_used_in, environment, text), __name__)
        for kind, name in used:
            if name not in known[kind] and (kind != "variable" or name in ENTITY_DOMAINS):
                hint = did_you_mean(name, known[kind]) or "see Home Assistant's templating page"
                hint = "put the entity id in quotes" if kind == "variable" else hint
                for node in loaded.nodes_by_template[text]:
                    _report(
                        verdicts, node, f"there is no template {kind} called {name}", hint, name
                    )


def _report(verdicts: Verdicts, node: Node, message: str, hint: str, name: str) -> None:
    verdicts.report("unknown-template-name", node, message, hint, subject=name, explained_by=[])


def _used_in(environment: Any, text: str) -> list[tuple[str, str]]:
    try:
        return list(dict.fromkeys(_used(environment.parse(text))))
    except (jinja2.TemplateSyntaxError, RecursionError):
        return []  # a macro file, which tier 0 reports


def _used(tree: nodes.Template) -> Iterator[tuple[str, str]]:
    local: set[str] = set()
    called: list[str] = []
    unquoted: list[str] = []
    for node in tree.find_all(nodes.Node):
        if (isinstance(node, nodes.Name) and node.ctx != "load") or isinstance(node, nodes.Macro):
            local.add(node.name)
        elif isinstance(node, nodes.FromImport):
            local.update(name if isinstance(name, str) else name[1] for name in node.names)
        elif isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name):
            called.append(node.node.name)
            first = node.args[0] if node.args and node.node.name in _TAKE_AN_ID else None
            if isinstance(first, nodes.Getattr) and isinstance(first.node, nodes.Name):
                unquoted.append(first.node.name)
        elif isinstance(node, nodes.Test):
            yield "test", node.name
        elif isinstance(node, nodes.Filter):
            yield "filter", node.name
            kind, position = _NAME_TAKERS.get(node.name, ("", len(node.args)))
            for argument in node.args[position : position + 1]:
                if isinstance(argument, nodes.Const):
                    yield kind, str(argument.value)
    yield from (("function", name) for name in called if name not in local)
    yield from (("variable", name) for name in unquoted if name not in local)
