"""Filters, tests and functions in every branch of a template, against this version's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from homeassistant.helpers.template import TemplateEnvironment

from hassay.base.wording import did_you_mean
from hassay.engine import compiling, patches
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.validation.verdicts import Verdicts
from hassay.ha.domains import ENTITY_DOMAINS
from hassay.logic import templates
from hassay.source.nodes import Node

# Jinja supplies these inside macros and loops.
_IMPLICIT = ("caller", "loop", "super", "self", "returns")


@contextmanager
def watch_templates() -> Iterator[set[str]]:
    """Collects the text of everything that Home Assistant compiles as a template without fault."""
    seen: set[str] = set()

    def watching(ensure_valid: Any) -> Any:
        def watched(template: Any) -> None:
            ensure_valid(template)
            seen.add(template.template)

        return watched

    with patches.wrapped(".helpers.template:Template.ensure_valid", watching):
        yield seen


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
        used = compiling.once(text, partial(_needs, text), __name__, templates.method())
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


def _needs(text: str) -> list[tuple[str, str]]:
    return templates.analyse(text)["needs"]
