"""Sees whether a Python test checks anything, by tracing it until it first does."""

import ast
import linecache
import os
import sys
import sysconfig
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, Self

import pytest

_NOTHING_CHECKED = (
    "this test checks nothing: no `assert`, `pytest.raises` or `home.expect...` ran, "
    "in the test or in anything that it called"
)
_PACKAGES = (Path(__file__).parents[2], Path(pytest.__file__).parents[1] / "_pytest")
_LIBRARIES = (
    "<frozen",
    *(f"{path}{os.sep}" for path in (*_PACKAGES, sysconfig.get_path("stdlib"))),
)
# As hassay, pytest, unittest, mock and numpy name them.
_CHECK_PREFIXES = ("assert", "expect")
_CHECKING_BLOCKS = ("RaisesExc.__exit__", "RaisesGroup.__exit__", "WarningsChecker.__exit__")

_Span = tuple[tuple[int, int], tuple[int, int]]
_Tracer = Callable[[FrameType, str, Any], Any]


class CheckWatcher:
    """Notes whether a check runs within the block."""

    def __init__(self) -> None:
        self._has_checked = False
        self._offsets: dict[tuple[str, CodeType], frozenset[int]] = {}
        # A debugger or a coverage tool owns tracing. Calls can still be seen, though not lines.
        self._sees_lines = sys.gettrace() is None

    def __enter__(self) -> Self:
        if self._sees_lines:
            sys._getframe().f_trace_opcodes = True  # Python 3.12 otherwise sends no such events
            sys.settrace(self._on_call)
        elif sys.getprofile() is None:
            sys.setprofile(self._on_call)
        else:
            self._has_checked = True  # it cannot be seen, which is no reason to fail the test
        return self

    def __exit__(self, *exception: object) -> None:
        # Likewise if a debugger took over on the way.
        self._stop(self._has_checked or self._on_call not in (sys.gettrace(), sys.getprofile()))

    def require_a_check(self) -> None:
        if not self._has_checked:
            pytest.fail(_NOTHING_CHECKED, pytrace=False)

    def _stop(self, has_checked: bool) -> None:
        self._has_checked = has_checked
        if sys.gettrace() == self._on_call:
            sys.settrace(None)
        if sys.getprofile() == self._on_call:
            sys.setprofile(None)

    def _on_call(self, frame: FrameType, event: str, _: object) -> _Tracer | None:
        if event != "call":
            return None
        if not is_the_users(frame):
            if _is_a_check(frame):
                self._stop(True)
        elif self._checks_in(frame.f_code):
            if self._sees_lines:
                frame.f_trace = self._on_step
                frame.f_trace_opcodes = True  # a line may hold more than the `assert`
                return self._on_step
            self._stop(True)
        return None

    def _on_step(self, frame: FrameType, event: str, _: object) -> _Tracer | None:
        if event in ("line", "opcode") and frame.f_lasti in self._checks_in(frame.f_code):
            self._stop(True)
        return None if self._has_checked else self._on_step

    def _checks_in(self, code: CodeType) -> frozenset[int]:
        """The offsets of the instructions that are part of a check."""
        file = code.co_filename
        if (file, code) not in self._offsets:
            spans = _spans_of_checks(_source_of(file))
            self._offsets[file, code] = frozenset(
                2 * number
                for number, (line, _, column, _) in enumerate(code.co_positions())
                if line and any(start <= (line, column or start[1]) < end for start, end in spans)
            )
        return self._offsets[file, code]


def is_the_users(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return not (file.startswith(_LIBRARIES) or "site-packages" in file or "dist-packages" in file)


def _is_a_check(frame: FrameType) -> bool:
    if frame.f_code.co_name.startswith(_CHECK_PREFIXES):
        return frame.f_back is not None and is_the_users(frame.f_back)
    return frame.f_code.co_qualname in _CHECKING_BLOCKS


def _source_of(file: str) -> str:
    linecache.checkcache(file)  # `--watch` runs the file again after an edit
    return "".join(linecache.getlines(file))


@cache
def _spans_of_checks(source: str) -> list[_Span]:
    try:
        nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    except SyntaxError:  # a template, compiled under its own file's name
        return []
    return [
        ((node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0))
        for node in nodes
        if _can_fail(node)
    ]


def _can_fail(node: ast.stmt) -> bool:
    """An `assert`, or one that is spelt out: `if wrong: pytest.fail(...)`."""
    if isinstance(node, ast.Assert):
        return not isinstance(node.test, ast.Tuple)  # `assert (a, "why")` always holds
    if isinstance(node, ast.If):
        return any(map(_fails, (*node.body, *node.orelse)))
    if isinstance(node, ast.For | ast.While):
        return any(map(_fails, node.orelse))
    if isinstance(node, ast.Try):
        handled = (statement for handler in node.handlers for statement in handler.body)
        return any(map(_fails, (*node.body, *handled, *node.orelse)))
    return False


def _fails(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return ast.unparse(node.value.func).rpartition(".")[2] == "fail"
    return isinstance(node, ast.Raise) and ast.unparse(node).startswith("raise AssertionError")
