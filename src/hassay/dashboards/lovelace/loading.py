"""A repository's Lovelace dashboards as files: finding, loading and writing them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from hassay.source.configuration import Configuration
from hassay.source.json_file import load_json
from hassay.source.loader import Loader
from hassay.source.nodes import Node
from hassay.source.problems import Problem
from hassay.source.sources import Sources


def load_dashboards(
    sources: Sources, loader: Loader, folder: Path, configuration: Configuration, files: list[Path]
) -> Iterator[Node]:
    """The top of each dashboard: those in `files`, and the YAML ones that `lovelace:` declares."""
    paths = list(files)
    for name in _declared(configuration):
        path = loader.resolve(folder, name.text)
        if loader.is_file(path):
            paths.append(path)
        elif not loader.withheld(path, name):
            hint = loader.suggest(path) or "add the file, or correct the path"
            problem = Problem(name, f"the dashboard file {name.text} does not exist", hint)
            sources.report("missing-include", problem)
    for path in dict.fromkeys(paths):
        if path.suffix == ".json":
            yield _unwrapped(load_json(sources, path))
        else:
            yield loader.load(path)


def file_text(name: str, config: dict[str, Any]) -> str:
    """A stored dashboard, as the file of that name would hold it."""
    if name.endswith(".json"):
        return json.dumps(config, indent=2, ensure_ascii=False) + "\n"
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)


def _declared(configuration: Configuration) -> Iterator[Node]:
    for body in configuration.bodies("lovelace"):
        if body["mode"].text.lower() == "yaml":
            yield Node("ui-lovelace.yaml", body["mode"].location)
        for dashboard in body["dashboards"].children():
            if dashboard["filename"].text and not dashboard["filename"].secret:
                yield dashboard["filename"]


def _unwrapped(node: Node) -> Node:
    """A file copied from .storage holds the dashboard under `data.config`."""
    return node["data"]["config"] or node
