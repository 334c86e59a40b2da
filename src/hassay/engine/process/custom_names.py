"""The names of Home Assistant's that a custom integration's source uses, and this release lacks.

Importing a module runs none of its functions, and needs its requirements. Reading it does neither.
"""

import ast
import importlib
import re
from collections.abc import Iterator
from enum import EnumType
from types import ModuleType
from typing import Any, NamedTuple

from homeassistant.core import HomeAssistant

# Code under such a test, or beside it, is likely to serve several releases.
_ADAPTS = re.compile(r"(?i)hasattr|version|TYPE_CHECKING")
_CATCHES = re.compile(r"(Import|ModuleNotFound|Attribute)Error")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


class Lacking(NamedTuple):
    name: str
    line: int
    is_at_import: bool


def lacking_names(source: bytes, hass: HomeAssistant) -> Iterator[Lacking]:
    tree = ast.parse(source)
    every = list(ast.walk(tree))
    imported = dict(pair for node in every for pair in _imports(node))
    rebound = {n.id for n in every if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    rebound |= {node.arg for node in every if isinstance(node, ast.arg)}
    roots = {name: full for name, full in imported.items() if name not in rebound}
    for node, is_at_import in _unguarded(tree, True):
        names = [full for _, full in _imports(node)]
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            root, _, rest = ast.unparse(node).removeprefix("self.").partition(".")
            if root in ("hass", "_hass"):
                names.append(f"hass.{rest}")
            elif root in roots and not ast.unparse(node).startswith("self."):
                names.append(f"{roots[root]}.{rest}")
        for name in filter(None, (_lacking_part(name, hass) for name in names)):
            yield Lacking(name, getattr(node, "lineno", 1), is_at_import)


def _imports(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that it binds, with the whole name of Home Assistant's that it stands for."""
    if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
        for alias in node.names:
            full = ".".join(filter(None, (getattr(node, "module", None), alias.name)))
            if full.startswith("homeassistant."):
                yield alias.asname or alias.name, full


def _unguarded(node: ast.AST, is_at_import: bool) -> Iterator[tuple[ast.AST, bool]]:
    yield node, is_at_import
    annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if _is_a_guard(child):
            if isinstance(node, _FUNCTIONS) and isinstance(child, ast.If):
                return  # it may return early
        elif child not in annotations:
            is_sure = not isinstance(node, (*_FUNCTIONS, ast.If, ast.Try))
            yield from _unguarded(child, is_at_import and is_sure)


def _is_a_guard(node: ast.AST) -> bool:
    if isinstance(node, ast.If | ast.IfExp | ast.BoolOp):
        return bool(_ADAPTS.search(ast.unparse(getattr(node, "test", node))))
    catchers = getattr(node, "handlers", []) + getattr(node, "items", [])
    return any(_CATCHES.search(ast.unparse(one).partition("\n")[0]) for one in catchers)


def _lacking_part(name: str, hass: HomeAssistant) -> str | None:
    """As much of the name as leads to the first part that is absent, where that can be told."""
    top, *steps = name.split(".")
    holder: Any = hass if top == "hass" else importlib.import_module(top)
    for depth, step in enumerate(steps, 1):
        is_of_hass = top == "hass" and type(holder).__module__.startswith("homeassistant.")
        if not step.isidentifier() or not (is_of_hass or isinstance(holder, ModuleType | EnumType)):
            return None
        so_far = ".".join((top, *steps[:depth]))
        try:
            is_unread = hasattr(holder, "__path__") and not hasattr(holder, step)
            holder = importlib.import_module(so_far) if is_unread else getattr(holder, step)
        except (AttributeError, ModuleNotFoundError) as error:
            return so_far if error.name in (so_far, step, None) else None
        except Exception:  # it is there, and cannot be had here
            return None
    return None
