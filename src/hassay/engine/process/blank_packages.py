"""Empty stand-ins for the packages of a built-in integration that have no wheel.

A home has them, and a custom integration that imports `camera` should not fail for want of one.
"""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from hassay.engine.process.packages import importing_integration

blanked: list[str] = []


class BlankPackages(MetaPathFinder, Loader):
    """It goes last on `sys.meta_path`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if "." not in name and importing_integration(sys._getframe(1)):
            blanked.append(name)
        is_blank = name.partition(".")[0] in blanked
        return ModuleSpec(name, self, is_package=True) if is_blank else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _BlankModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class _BlankModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return _blank(name)


class _Blank(type):
    """Each name is a class, so that it can be called, be a base, or stand in a union."""

    def __getattr__(cls, name: str) -> Any:
        return _blank(name)

    def __getitem__(cls, key: Any) -> Any:
        return cls


def _blank(name: str) -> _Blank:
    if name.startswith("_"):
        raise AttributeError(name)
    return _Blank(name, (), {"__init__": lambda *arguments, **options: None})
