"""The one way to change Home Assistant: by a listed target, once it is seen to be as expected."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from hassay.engine.errors import Unsupported
from hassay.engine.patches.listed import PATCHES, PRIVATE_NAMES

_unchecked = dict(PRIVATE_NAMES)


class _Found(NamedTuple):
    owner: Any
    name: str
    value: Any


def original(target: str) -> Any:
    """As the release has it, whatever has replaced it since."""
    found = _checked(target)
    return found.value if found else None


def replace(target: str, value: Any) -> None:
    if found := _checked(target):
        setattr(found.owner, found.name, value)


def replace_on(instance: Any, target: str, value: Any) -> None:
    """For one object of the target's class."""
    if found := _checked(target):
        setattr(instance, found.name, value)


def wrap(target: str, make: Callable[[Any], Any]) -> None:
    """`make` is given what is there now, which may be another wrapper, and gives the new one."""
    if found := _checked(target):
        replace(target, make(getattr(found.owner, found.name)))


@contextmanager
def wrapped(target: str, make: Callable[[Any], Any]) -> Iterator[None]:
    found = _checked(target)
    before = found and getattr(found.owner, found.name)
    wrap(target, make)
    try:
        yield
    finally:
        replace(target, before)


def check_patches() -> None:
    for target, patch in PATCHES.items():
        if not patch.is_deferred:
            _checked(target)


def check_private_names() -> None:
    """Those in the modules that have been imported since the last check."""
    for target, parameters in list(_unchecked.items()):
        if f"homeassistant{target.partition(':')[0]}" in sys.modules:
            _require(target, parameters, _find(target))
            del _unchecked[target]


@cache
def _checked(target: str) -> _Found | None:
    patch, found = PATCHES[target], _find(target)
    if found or not patch.is_optional:
        _require(target, patch.parameters, found)
    return found


def _find(target: str) -> _Found | None:
    module, _, path = target.partition(":")
    *holders, name = path.split(".")
    try:
        owner = import_module(module, "homeassistant")
        for holder in holders:
            owner = getattr(owner, holder)
    except (ImportError, AttributeError):
        return None
    # An attribute that only instances have is known from the class's code, or its annotations.
    declared = (*getattr(owner, "__static_attributes__", ()), *_annotated(owner, name))
    is_there = hasattr(owner, name) or name in declared
    return _Found(owner, name, getattr(owner, name, None)) if is_there else None


def _annotated(owner: Any, name: str) -> list[str]:
    if hasattr(owner, name) or not isinstance(owner, type):
        return []
    return [name] if f"\n    {name}:" in inspect.getsource(owner) else []


def _require(target: str, parameters: str | None, found: _Found | None) -> None:
    name = target.removeprefix(".").replace(":", ".")
    if found is None:
        raise Unsupported(f"it has no {name}")
    if parameters is not None:
        code = getattr(inspect.unwrap(found.value), "__code__", None)
        actual = code.co_varnames[: code.co_nlocals] if code else ()
        if list(actual[: len(parameters.split())]) != parameters.split():
            raise Unsupported(f"{name} no longer takes ({', '.join(parameters.split())})")
