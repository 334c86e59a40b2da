"""The scripts that define custom cards: which can be served, and which cards none of them has."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from hassay.project.project import Project
from hassay.snapshot.reading.stored import read_resources
from hassay.source.nodes import Node

_SERVED = {"/local/": "www", "/hacsfiles/": "www/community"}
_CUSTOM = re.compile(r"custom:([\w.]+-[\w.-]*)")
_QUOTED = re.compile(
    rb"""["'`](?:ll-strategy-(?:dashboard-|view-|section-)?)?(\w+-[\w.-]*)(?=["'`])"""
)


class Cards:
    def __init__(self, project: Project, dashboards: Iterable[Node]) -> None:
        self._project, self._www = project, project.folder / "www"
        self.resources: list[dict[str, str]] = []
        self.files: set[Path] = set()  # whether or not they exist
        self.notes: list[str] = []
        listed = self._listed()
        bodies = project.configuration.bodies("frontend")
        extra = [url.text for body in bodies for url in body["extra_module_url"].as_list()]
        self._keep_those_here([*({"url": url} for url in extra), *listed])
        used = sorted({name for dashboard in dashboards for name in _custom_types(dashboard)})
        lacking = [name for name in used if not any(_defines(p, name) for p in self.files)]
        # Where the list was kept in the UI and is not here, the scripts themselves must tell.
        if lacking and not listed:
            lacking = [name for name in lacking if not self._take_from_www(name)]
        if lacking:
            self.notes.append(
                f"custom cards not found: {', '.join(lacking)}: "
                "no script here defines them, so each shows as an error"
            )

    def _listed(self) -> list[dict[str, str]]:
        configuration, storage = self._project.configuration, self._project.folder / ".storage"
        written = [
            {"url": item["url"].text, "type": item["type"].text}
            for body in configuration.bodies("lovelace")
            for item in body["resources"].as_list()
        ]
        return written or read_resources(storage, self._project.sources.name(storage))

    def _keep_those_here(self, listed: list[dict[str, str]]) -> None:
        absent, elsewhere = [], []
        for resource in listed:
            if (path := self._file_at(url := resource["url"])) is None:
                elsewhere.append(url.partition("?")[0])
                continue
            self.files.add(path)
            if path.is_file():
                self.resources.append({"url": url, "type": resource.get("type") or "module"})
            else:
                absent.append(self._project.sources.name(path))
        if absent:
            self.notes.append(f"resources not found: {', '.join(absent)}")
        if elsewhere:
            why = "they come from an integration or another host"
            self.notes.append(f"resources not loaded: {', '.join(elsewhere)}: {why}")

    def _file_at(self, url: str) -> Path | None:
        for start, folder in _SERVED.items():
            if url.startswith(start):
                return self._project.folder / folder / unquote(urlsplit(url).path[len(start) :])
        return None

    def _take_from_www(self, name: str) -> bool:
        """The shallowest script that has it, since a large card comes in pieces."""
        scripts = sorted(
            self._www.rglob("*.js"), key=lambda p: (p.stem not in name, len(p.parts), p)
        )
        path = next((path for path in scripts if _defines(path, name)), None)
        if path and path not in self.files:
            self.files.add(path)
            url = f"/local/{quote(path.relative_to(self._www).as_posix())}"
            self.resources.append({"url": url, "type": "module"})
        return bool(path)


def _custom_types(dashboard: Node) -> Iterator[str]:
    """Of views, rows and the rest too, however deep in another card's settings."""
    for node in dashboard.walk():
        if custom := _CUSTOM.fullmatch(node["type"].text):
            yield custom[1]


def _defines(script: Path, name: str) -> bool:
    """A family such as mushroom.js puts its cards' names together as it runs."""
    if not script.is_file():
        return False
    return name.startswith(f"{script.stem}-") or name in _names_in(
        script, script.stat().st_mtime_ns
    )


@lru_cache(256)
def _names_in(script: Path, version: int) -> frozenset[str]:
    return frozenset(name.decode() for name in _QUOTED.findall(script.read_bytes()))
