"""Compiles and parses each template once: not again for boot, a restart or the next run.

The host keeps the results between runs. Each is filed under its template's text and everything
else that it depends on, so a stale one is never found. A fork passes its own up to its parent.
"""

import base64
import hashlib
import json
import marshal
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from types import CodeType
from typing import IO, Any, TypeVar

import jinja2
from jinja2 import nodes

from hassay.engine import patches, versions
from hassay.engine.process import budget
from hassay.protocol import Remembered

_T = TypeVar("_T")

_COMPILE, _FOLD = "jinja2:Environment.compile", "jinja2.nodes:_FilterTestCommon.as_const"
_compile = patches.original(_COMPILE)
_fold = patches.original(_FOLD)
_remembered: Remembered = {}
_is_unsaved = False
_folds = 0
_GLOBALS = "jinja2:Environment.make_globals"
_make_globals = patches.original(_GLOBALS)
_engine: int  # the process that forks
_from_forks: IO[bytes]


def take_over() -> None:
    global _engine, _from_forks
    _engine, _from_forks = os.getpid(), tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
    # Jinja would chain an empty mapping to them, and copy the chain key by key at each rendering.
    patches.replace(_GLOBALS, lambda self, own: _make_globals(self, own) if own else self.globals)
    patches.replace(_FOLD, _counted_fold)
    before = _folds
    _compile(jinja2.Environment(), "{{ 'a' | upper }}")
    if _folds > before:  # or there is no telling which code is safe to keep
        patches.replace(_COMPILE, _compile_once)


def recall(remembered: Remembered) -> None:
    _remembered.update(remembered)


def learn_from_fork() -> None:
    """Once it has ended."""
    global _is_unsaved
    if _from_forks.tell():
        _from_forks.seek(0)
        for name, key, result in map(json.loads, _from_forks.read().splitlines()):
            _remembered.setdefault(name, {})[key], _is_unsaved = result, True
        _from_forks.truncate(_from_forks.seek(0))


def to_save(texts: Iterable[str]) -> Remembered | None:
    """What is known of these templates, unless nothing has been learnt since it was last given."""
    global _is_unsaved
    is_unsaved, _is_unsaved = _is_unsaved, False
    keys = map(_digest, texts) if is_unsaved else ()
    return {key: _remembered[key] for key in keys if key in _remembered} or None


def once(text: str, work: Callable[[], _T], module: str, *conditions: object) -> _T:
    """The result of `work`, which is JSON, and depends on `module`'s code and the conditions."""
    global _is_unsaved
    results = _remembered.setdefault(name := _digest(text.strip()), {})
    key = _digest(repr((text, _method(module), conditions)))
    if key in results:
        known: _T = results[key]
        return known
    before, result = _folds, work()
    # Jinja runs a filter on a constant as it compiles, and that may read the time zone or chance.
    if _folds == before:
        results[key], _is_unsaved = result, True
        if os.getpid() != _engine:
            _from_forks.write(json.dumps([name, key, result]).encode() + b"\n")
    return result


def packed(code: CodeType) -> str:
    return base64.b64encode(marshal.dumps(code)).decode()


def unpacked(text: str) -> CodeType:
    code: CodeType = marshal.loads(base64.b64decode(text))
    return code


def _compile_once(environment: Any, source: Any, *arguments: Any, **options: Any) -> Any:
    if not isinstance(source, str) or options or any(arguments[2:]):
        return _compile(environment, source, *arguments, **options)

    def work() -> str:
        try:
            code = budget.within_template_budget(_compile, environment, source, *arguments)
        except budget.TemplateOverrun:
            limit = budget.TEMPLATE_SECONDS
            raise jinja2.TemplateSyntaxError(f"it takes over {limit} s to compile", 1) from None
        except (RecursionError, MemoryError, SyntaxError):
            raise jinja2.TemplateSyntaxError("it is too large or nested too deeply", 1) from None
        return packed(code)

    return unpacked(once(source, work, __name__, dialect(environment), arguments))


def _counted_fold(node: Any, eval_ctx: Any = None) -> Any:
    global _folds
    try:
        value = _fold(node, eval_ctx)
    except nodes.Impossible as error:
        cause: BaseException | None = error
        while isinstance(cause, nodes.Impossible):
            cause = cause.__cause__
        _folds += cause is not None  # it ran, and raised
        raise
    _folds += 1
    return value


def dialect(environment: Any) -> str:
    """Limited templates, and those with no instance, have other filters and tests."""
    if not hasattr(environment, "hassay_dialect"):
        callables = [*environment.filters.items(), *environment.tests.items()]
        passes = sorted((name, str(getattr(f, "jinja_pass_arg", ""))) for name, f in callables)
        environment.hassay_dialect = _digest(repr((passes, sorted(environment.extensions))))
    return environment.hassay_dialect


@cache
def _method(module: str) -> str:
    code = Path(sys.modules[module].__file__ or "").read_text(encoding="utf-8")
    return _digest(repr((code, sys.version, versions.VERSION, jinja2.__version__)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]
