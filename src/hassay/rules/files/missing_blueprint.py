"""A blueprint that does not exist, or inputs that do not fit it.

Home Assistant disables the automation when the file or a required input is missing. It ignores
an input that the blueprint does not declare, so a misspelt optional input silently takes its
default. The blueprints that ship with Home Assistant need no copy in the repository, and one
that git ignores is skipped.
"""

from collections.abc import Iterator

from hassay.base.wording import did_you_mean, nearest
from hassay.rules import Problem, Project, rule
from hassay.source.configuration import declared_inputs
from hassay.source.nodes import Node


@rule("missing-blueprint", tier=0)
def check(project: Project) -> Iterator[Problem]:
    configuration = project.configuration
    for domain, entry in configuration.blueprint_users():
        path = entry["use_blueprint"]["path"]
        if blueprint := configuration.blueprint_for(domain, entry):
            yield from _inputs(entry["use_blueprint"], declared_inputs(blueprint))
        elif path.text and not _is_there(project, domain, path.text):
            folder = project.folder / "blueprints" / domain
            known = (file.relative_to(folder).as_posix() for file in folder.rglob("*.yaml"))
            hint = did_you_mean(path.text, known) or f"commit it under blueprints/{domain}"
            yield Problem(path, f"the blueprint {path.text} does not exist", hint, cause=path.text)


def _is_there(project: Project, domain: str, path: str) -> bool:
    is_built_in = path.startswith("homeassistant/")
    return is_built_in or f"{domain}/{path}" in project.configuration.blueprints


def _inputs(use: Node, declared: dict[str, Node]) -> Iterator[Problem]:
    given = use["input"]
    unset = [str(name) for name in declared if name not in given]
    for name, _ in given.items():
        if name not in declared:
            meant = nearest(str(name), unset)
            yield Problem(
                given.key(name),
                f"the blueprint has no input called {name}",
                f"did you mean {meant}?" if meant else "remove it; it has no effect",
                severity=None if meant else "warning",
            )
