"""Has the host install an integration's packages at the moment that it first imports them.

So an environment holds what validation really imports, and not the many packages that only a
started integration needs, some of which want a compiler.
"""

import importlib
import json
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from hassay.engine.process.channel import Channel

# Speech libraries that come as C source only. They are imported, and never used, by validation.
_AUDIO = {"pymicro_vad": "MicroVad", "pyspeex_noise": "AudioProcessor"}
_NEVER_NEEDED = ("pymicro-vad", "pyspeex-noise", "home-assistant-frontend")
_COMPONENTS = "homeassistant.components."
_IMPORT_MACHINERY = ("importlib", "_frozen", "hassay.engine.process.importing")


def install_on_demand(channel: Channel) -> None:
    for name, attribute in _AUDIO.items():
        sys.modules[name] = module = ModuleType(name)
        setattr(module, attribute, object)
    sys.meta_path.append(_LastResort(channel))


class _LastResort:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._asked: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        importer = importing_integration(sys._getframe(1))
        if name.startswith("homeassistant.") or not importer:
            return None
        for domain, requirements in _candidates(importer):
            if requirements and domain not in self._asked:
                self._asked.add(domain)
                self._channel.send({"install": requirements})
                self._channel.receive()
                importlib.invalidate_caches()
                if spec := PathFinder.find_spec(name, path):
                    return spec
        return None


def importing_integration(frame: FrameType | None) -> str | None:
    """The built-in one whose import statement led to this frame."""
    while frame and frame.f_globals.get("__name__", "").startswith(_IMPORT_MACHINERY):
        frame = frame.f_back
    module: str = frame.f_globals.get("__name__", "") if frame else ""
    return module.split(".")[2] if module.startswith(_COMPONENTS) else None


def _candidates(domain: str) -> Iterator[tuple[str, list[str]]]:
    """An integration may import its own packages, or those of the ones that it depends on."""
    folder = Path(sys.modules["homeassistant.components"].__path__[0])
    pending, seen = [domain], set()
    for name in pending:
        if name in seen or not (folder / name / "manifest.json").exists():
            continue
        seen.add(name)
        manifest = json.loads((folder / name / "manifest.json").read_bytes())
        wanted = manifest.get("requirements", [])
        yield name, [entry for entry in wanted if not entry.startswith(_NEVER_NEEDED)]
        pending += [*manifest.get("dependencies", []), *manifest.get("after_dependencies", [])]
        pending += [found_by for found_by in ("dhcp", "ssdp", "zeroconf") if found_by in manifest]
