"""Imports every module of a custom integration, each integration in a fork of its own."""

import asyncio
import importlib
import logging
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from homeassistant import config_entries, core, loader
from homeassistant.helpers import frame

from hassay.engine import logs
from hassay.engine.errors import failure_for
from hassay.engine.process import isolation
from hassay.engine.process.blank_packages import BlankPackages, blanked
from hassay.engine.process.channel import Channel
from hassay.engine.process.custom_names import lacking_names
from hassay.protocol import IntegrationSource
from hassay.protocol.imports import Imported, Kind

_CUSTOM = "custom_components"
_BUILT_IN = "/homeassistant/components/"
_ANSWERED = 73  # a status that the integration's own code is unlikely to exit with
_NEVER_IMPORTED = re.compile(r"__main__|conftest|tests?|test_\w+")


def serve(channel: Channel, scratch: Path) -> None:
    while True:
        source = channel.receive()["arguments"]["source"]
        if pid := isolation.fork():
            if os.waitpid(pid, 0)[1] != _ANSWERED << 8:
                ended = _seen("failure", "__init__", [], Path(), "importing it ends the process")
                channel.send({"result": [ended]})
            continue
        try:
            channel.send({"result": asyncio.run(_import_all(source, scratch))})
        except BaseException as error:
            channel.send({"failure": failure_for(error)})
        os._exit(_ANSWERED)


async def _import_all(source: IntegrationSource, scratch: Path) -> list[Imported]:
    folder = Path(source["folder"] or "")
    hass = core.HomeAssistant(str(scratch))
    loader.async_setup(hass)
    frame.async_setup(hass)  # through which deprecated use is reported
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    sys.meta_path.append(BlankPackages())
    sys.path[:0] = source["packages"]
    sys.modules[_CUSTOM] = root = ModuleType(_CUSTOM)
    root.__path__ = [str(folder.parent)]
    with logs.captured() as records:
        integration = loader.Integration.resolve_from_root(hass, root, folder.name)
    if integration is None:  # it is on the release's list of blocked versions, or has none
        why = records[-1].getMessage() if records else "its manifest is refused"
        return [
            Imported(kind="failure", module="__init__", file="manifest.json", line=1, message=why)
        ]
    # Importing these installs their packages, which the integration may use as its own.
    for name in source["dependencies"]:
        with suppress(Exception):
            importlib.import_module(f"homeassistant.components.{name}")
    found: list[Imported] = []
    for module in _modules(folder):
        found += _import(folder, module)
        if f"{_CUSTOM}.{folder.name}" not in sys.modules:  # the rest would fail in the same way
            break
    return [*found, *_read(folder, hass)]


def _read(folder: Path, hass: core.HomeAssistant) -> Iterator[Imported]:
    for module in _modules(folder):
        file = f"{module.replace('.', '/')}.py"
        with suppress(OSError, SyntaxError, ValueError, RecursionError):  # importing reports it
            for name, line, is_at_import in lacking_names((folder / file).read_bytes(), hass):
                kind: Kind = "missing import" if is_at_import else "missing name"
                yield Imported(kind=kind, module=module, file=file, line=line, message=name)


def _modules(folder: Path) -> Iterator[str]:
    yield "__init__"
    for path in sorted(folder.rglob("*.py")):
        parts = path.relative_to(folder).with_suffix("").parts
        is_module = all(
            part.isidentifier() and not _NEVER_IMPORTED.fullmatch(part) for part in parts
        )
        if is_module and parts != ("__init__",):
            yield ".".join(parts)


def _import(folder: Path, module: str) -> list[Imported]:
    found = []

    def hear(record: logging.LogRecord) -> None:
        stack = traceback.extract_stack()
        is_its_use = any(Path(one.filename).is_relative_to(folder) for one in stack)
        if is_its_use and record.name.startswith("homeassistant."):
            message = record.getMessage()
            if re.search("deprecated|stop working|be removed", message):
                found.append(_seen("deprecation", module, stack, folder, message))

    logs.listen(hear)
    try:
        importlib.import_module(f"{_CUSTOM}.{folder.name}.{module}".removesuffix(".__init__"))
    except BaseException as error:
        stack = traceback.extract_tb(error.__traceback__)
        if isinstance(error, SyntaxError) and error.filename:
            stack.append(traceback.FrameSummary(error.filename, error.lineno, ""))
        lacking = error.name or "" if isinstance(error, ModuleNotFoundError) else ""
        if blanked and _BUILT_IN in stack[-1].filename:  # it needed more than a blank
            lacking = blanked[-1]
        if lacking.isidentifier():  # a missing part of a package that is there has a dot
            return [*found, _seen("missing package", module, stack, folder, lacking)]
        message = re.sub(r" \(/[^()]*\)", "", f"{type(error).__name__}: {error}")
        found.append(_seen("failure", module, stack, folder, message))
    return found


def _seen(
    kind: Kind, module: str, stack: list[traceback.FrameSummary], folder: Path, message: str
) -> Imported:
    own = [one for one in stack if Path(one.filename).is_relative_to(folder)]
    file = Path(own[-1].filename).relative_to(folder).as_posix() if own else "manifest.json"
    line = own[-1].lineno or 1 if own else 1
    return Imported(kind=kind, module=module, file=file, line=line, message=message)
