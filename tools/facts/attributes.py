"""What an entity class writes, read from the source of the properties that write it.

No release before mid-2026 lists its attributes, and none lists their types.
"""

import ast
import enum
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

_WRITERS = {
    "capability_attributes": True,
    "state_attributes": False,
    "extra_state_attributes": False,
}
_KINDS = {
    **dict.fromkeys(("int", "float"), "number"),
    **dict.fromkeys(("list", "set", "tuple"), "list"),
    "bool": "boolean",
    "str": "text",
}
_KEEP_THE_KIND = ("round", "show_temp", "sorted")
Scope = dict[str, Any]


def of(entities: list[type]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for cls in entities:
        for writer, is_capability in _WRITERS.items():
            for name, source in _written(cls, writer):
                facts = found.setdefault(name, {})
                facts |= _type_of(cls, source or name) if source != "" else {}
                facts |= {"is_capability": True} if is_capability else {}
    return dict(sorted(found.items()))


def common(entity: type) -> dict[str, dict[str, Any]]:
    """What the base class adds to any entity."""
    names = {
        name
        for method, (node, scope) in _methods(entity).items()
        if method.endswith(("calculate_state", "write_ha_state"))
        for name, _ in _keys(node, scope)
    }
    return {name: {} for name in sorted(names)}


def constant_states(cls: type) -> set[str]:
    """What `state` returns, if it is always one of a few constants."""
    node, scope = _methods(cls)["state"]
    pending = [(found.value, scope) for found in ast.walk(node) if isinstance(found, ast.Return)]
    if [_own_name(value) for value, _ in pending] == ["_attr_state"]:
        pending = [
            (found.value, scope)
            for method, scope in _methods(cls).values()
            for found in ast.walk(method)
            if isinstance(found, ast.Assign) and _own_name(found.targets[0]) == "_attr_state"
        ]
    states = set()
    for value, scope in pending:
        if isinstance(value, ast.IfExp):
            pending += [(value.body, scope), (value.orelse, scope)]
        elif isinstance(state := _evaluated(value, scope), str):
            states.add(str(state))
        elif not isinstance(value, ast.Constant):
            return set()
    return states - {"unknown", "unavailable"}


@cache
def _methods(cls: type) -> dict[str, tuple[ast.AST, Scope]]:
    found = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("homeassistant."):
            module = sys.modules[base.__module__]
            for node in _classes(module)[base.__name__].body:
                is_method = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
                if is_method and not any(".setter" in ast.unparse(d) for d in node.decorator_list):
                    found[node.name] = node, vars(module)
    return found


@cache
def _classes(module: Any) -> dict[str, ast.ClassDef]:
    tree = ast.parse(inspect.getsource(module))
    return {node.name: node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}


def _written(cls: type, writer: str) -> Iterator[tuple[str, str | None]]:
    methods = _methods(cls)
    pending = [writer]
    for name in pending:
        node, scope = methods[name]
        yield from _keys(node, scope)
        for call in ast.walk(node):
            helper = _own_name(call.func) if isinstance(call, ast.Call) else None
            gives = helper in methods and methods[helper][0].returns
            if gives and ast.unparse(gives).startswith("dict") and helper not in pending:
                pending.append(helper)
    for node, scope in methods.values():  # or any method keeps them in an attribute
        for statement in ast.walk(node):
            is_assignment = isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign)
            if is_assignment and ast.unparse(statement).startswith(f"self._attr_{writer}"):
                is_built_apart = isinstance(statement.value, ast.Name) and not isinstance(
                    getattr(statement, "targets", [None])[0], ast.Subscript
                )
                yield from _keys(node if is_built_apart else statement, scope)


def _keys(code: ast.AST, scope: Scope) -> Iterator[tuple[str, str | None]]:
    """Each key that is stored, and the property that its value is, as `_source` gives it."""
    looped: dict[str, list[Any]] = {}
    pairs: list[tuple[ast.expr | None, ast.expr]] = []
    for node in ast.walk(code):
        if isinstance(node, ast.For | ast.comprehension):
            items = list(_evaluated(node.iter, scope) or ())
            if isinstance(node.target, ast.Tuple):
                columns = zip(*items, strict=True)
                looped |= dict(zip(map(ast.unparse, node.target.elts), columns, strict=False))
            else:
                looped[ast.unparse(node.target)] = items
        elif isinstance(node, ast.Dict):
            pairs += zip(node.keys, node.values, strict=True)
        elif isinstance(node, ast.DictComp):
            pairs.append((node.key, node.value))
        elif isinstance(node, ast.Assign):
            pairs += [(t.slice, node.value) for t in node.targets if isinstance(t, ast.Subscript)]
    for key, value in pairs:
        if key is not None:
            for name in looped.get(ast.unparse(key)) or [_evaluated(key, scope)]:
                if isinstance(name, str):
                    yield str(name), _source(value)


def _source(value: ast.expr) -> str | None:
    """None for a variable, taken to hold the property of the key's name. Empty if unknown."""
    if isinstance(value, ast.Call) and ast.unparse(value.func) in _KEEP_THE_KIND:
        return next(filter(None, map(_own_name, value.args)), None)
    return None if isinstance(value, ast.Name) else _own_name(value) or ""


def _own_name(node: ast.expr) -> str | None:
    is_own = isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"
    return node.attr if is_own else None


def _type_of(cls: type, name: str) -> dict[str, Any]:
    node, scope = _methods(cls).get(name, (None, {}))
    if node is None or node.returns is None:
        return {}
    text = ast.unparse(node.returns)
    outer = set(re.sub(r"\[.*?\]+", "", text).split(" | ")) - {"None"}
    words = set(re.findall(r"\w+", text)) - {"None", "list", "set"}
    enums = {
        word: scope[word]
        for word in words
        if isinstance(scope.get(word), type) and issubclass(scope[word], enum.StrEnum)
    }
    kinds = {"text" if word in enums else _KINDS.get(word) for word in outer}
    found: dict[str, Any] = {}
    if len(kinds) == 1 and None not in kinds:
        found["kind"] = kinds.pop()
    if enums and enums.keys() == words:  # with `str` beside it, an enum is only a suggestion
        found["values"] = sorted({member.value for values in enums.values() for member in values})
    return found


def _evaluated(node: ast.expr | None, scope: Scope) -> Any:
    """None if it takes more than the module's constants."""
    try:
        return eval(ast.unparse(node), dict(scope)) if node else None
    except NameError:
        return None
