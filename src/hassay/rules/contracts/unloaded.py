"""Files in the configuration's folder that Home Assistant does not load with it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hassay.privacy.documents import private_values_in_text
from hassay.privacy.masking import remember, remember_secrets
from hassay.project.project import Project
from hassay.source.configuration import BLUEPRINT_DOMAINS
from hassay.source.loader import Loader
from hassay.source.nodes import Node
from hassay.source.problems import Problem
from hassay.source.secrets import Secrets
from hassay.source.sources import Sources


class Unloaded(NamedTuple):
    nodes: list[Node]
    sources: Sources  # apart from the project's, with the problems met in them
    project: Project

    def quoting(self, problems: Iterable[Problem]) -> Iterator[Problem]:
        """Lets their findings show these files' lines, with what is private in them masked."""
        for problem in problems:
            name = problem.location.file
            if name not in self.project.sources.shown:
                text = self.project.sources.shown[name] = self.sources.texts.get(name, "")
                remember(list(private_values_in_text(text)))
            yield problem


def read_unloaded(project: Project, paths: Iterable[Path]) -> Unloaded:
    """Those of these files that the configuration has not read."""
    sources = Sources(project.root)
    dummies = project.root / project.settings.paths.secrets
    secrets = Secrets(sources, project.folder, dummies, remember_secrets)
    loader = Loader(sources, project.folder, secrets)
    unread = (p for p in sorted(paths) if sources.name(p) not in project.sources.texts)
    nodes = [loader.load(path) for path in unread if path.is_file()]
    return Unloaded(nodes, sources, project)


@lru_cache(maxsize=1)
def unused_blueprints(project: Project) -> Unloaded:
    folders = (project.folder / "blueprints" / domain for domain in BLUEPRINT_DOMAINS)
    return read_unloaded(project, (p for folder in folders for p in folder.rglob("[!.]*.yaml")))
