"""Dummy secrets for a configuration, made without a look at the real ones."""

from pathlib import Path
from typing import Any

from hassay.project.project import CONFIGURATION_FILE, Project
from hassay.source.loader import Loader
from hassay.source.nodes import Kind
from hassay.source.placeholder_secrets import make_up_values
from hassay.source.secrets import Secrets
from hassay.source.sources import Sources


def dummy_secrets(project: Project) -> dict[str, Any]:
    sources, nowhere = Sources(project.root), project.root / ".no-such-folder"
    loader = Loader(sources, project.folder, Secrets(sources, nowhere, nowhere))
    dashboards = (project.root / top.location.file for top in project.dashboards)
    blueprints = (
        project.root / top.location.file for top in project.configuration.blueprints.values()
    )
    files: list[Path] = [project.folder / CONFIGURATION_FILE, *blueprints]
    files += [path for path in dashboards if path.suffix != ".json"]
    values: dict[str, Any] = {}
    for top in map(loader.load, files):
        make_up_values(top)
        for node in top.walk():
            line = sources.line(node.location.file, node.location.line)
            if node.kind is Kind.MADE_UP and node.secret and "!env_var" not in line:
                values.setdefault(node.secret, node.value)
    return values
