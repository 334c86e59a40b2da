"""Keeps private values out of what pytest prints and writes, once a session has loaded a home."""

import inspect
import logging
import sys
import warnings
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

import pytest

from hassay.privacy.masking import mask, mask_data

_NAME = "hassay_masking"


def mask_output_of(config: pytest.Config) -> None:
    if not config.pluginmanager.has_plugin(_NAME):
        config.pluginmanager.register(_Masking(), _NAME)


class _Masking:
    def __init__(self) -> None:
        self._is_comparing = False
        self._test: pytest.Item | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_assertrepr_compare(
        self, config: pytest.Config, op: str, left: Any, right: Any
    ) -> list[str] | None:
        """pytest's own diff cuts values into pieces, which could not be recognised afterwards."""
        if self._is_comparing:
            return None
        about = _source_of(self._test)
        shown = [_masked_operand(one, about) for one in (left, right)]
        if repr(shown) == repr([left, right]):
            return None
        self._is_comparing = True
        try:
            told = config.hook.pytest_assertrepr_compare(
                config=config, op=op, left=shown[0], right=shown[1]
            )
        finally:
            self._is_comparing = False
        return next(filter(None, told), [f"{shown[0]!r} {op} {shown[1]!r}"])

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Every reporter is given this, whether it writes to the terminal, to XML or to xdist."""
        report = yield
        about = _source_of(item) if report.longrepr or report.sections else ""
        report.longrepr = _masked_repr(report.longrepr, about, set())
        report.sections = [(title, mask(text, about=about)) for title, text in report.sections]
        report.user_properties = [(k, mask_data(v, k)) for k, v in report.user_properties]
        if hasattr(report, "wasxfail"):
            report.wasxfail = mask(report.wasxfail)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        text = str(warning_message.message)
        if mask(text) != text:
            warning_message.message = mask(text)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        __tracebackhide__ = True
        self._test = item
        with _uncaptured_output_masked(item.config):
            yield


def _source_of(test: pytest.Item | None) -> str:
    """The keys that a test names are all that tells a short code from an ordinary number."""
    try:
        return inspect.getsource(test.function) if isinstance(test, pytest.Function) else ""
    except (OSError, TypeError):
        return ""


def _masked_operand(value: Any, about: str) -> Any:
    text = mask(str(value), about=about) if isinstance(value, str | int | float) else str(value)
    if text != str(value):
        return text
    return mask_data(value)


def _masked_repr(part: Any, about: str, seen: set[int]) -> Any:
    """A failure is a tree of pytest's own objects, with its text at the leaves."""
    if isinstance(part, str):
        return mask(part, about=about)
    if isinstance(part, list | tuple):
        return type(part)(_masked_repr(item, about, seen) for item in part)
    if hasattr(part, "toterminal") and id(part) not in seen:
        seen.add(id(part))
        for name, value in vars(part).items():
            if name not in ("path", "style"):
                setattr(part, name, _masked_repr(value, about, seen))
    return part


class _MaskedStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(mask(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def _uncaptured_output_masked(config: pytest.Config) -> Iterator[None]:
    """With `-s`, or with live logs, a test's output does not wait for its report."""
    with ExitStack() as stack:
        if config.getoption("capture", "no") in ("no", "tee-sys"):
            stack.enter_context(redirect_stdout(_MaskedStream(sys.stdout)))
            stack.enter_context(redirect_stderr(_MaskedStream(sys.stderr)))
        for handler in logging.getLogger().handlers:
            if isinstance(handler, logging.StreamHandler) and not hasattr(handler, "records"):
                stream = handler.setStream(_MaskedStream(handler.stream))
                stack.callback(handler.setStream, stream)
        yield
