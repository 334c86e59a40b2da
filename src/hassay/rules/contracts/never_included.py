"""A file of automations, scripts or scenes that nothing includes.

Home Assistant reads only what configuration.yaml leads to, so nothing in the file ever runs. The
editor goes on saving to `automations.yaml` all the same.

This looks at the editor's three files, and at files of automations beside configuration.yaml or
in a folder named for automations or packages. One whose name says that it is old or an example is
passed over, as is one whose include is commented out.

Faulty:

```yaml
# garden.yaml
- alias: Porch off
  triggers: [{trigger: sun, event: sunrise}]
  actions: [{action: light.turn_off, target: {entity_id: light.porch}}]
```

Cured:

```yaml
# packages/garden.yaml
automation: !include ../garden.yaml
```

```yaml
# garden.yaml
- id: porch_off
  alias: Porch off
  triggers: [{trigger: sun, event: sunrise}]
  actions: [{action: light.turn_off, target: {entity_id: light.porch}}]
```
"""

import re
from collections.abc import Iterator
from pathlib import Path

from hassay.base.wording import count
from hassay.rules import Problem, Project, rule
from hassay.rules.contracts.unloaded import read_unloaded
from hassay.source.nodes import Kind, Node

_THE_EDITORS = {"automations.yaml": "automation", "scripts.yaml": "script", "scenes.yaml": "scene"}
_FOLDERS = ("automation", "automations", "packages")
_SET_ASIDE = re.compile(
    r"(?<![a-z])(old|bak|backups?|copy|archived?|disabled|unused|examples?|samples?|tests?|draft"
    r"|wip|deprecated|retired|inactive)(?![a-z])|(^|/)[._]"
)


@rule("never-included", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    if any(node.kind is Kind.BROKEN for node in _may_include(project)):
        return
    folder = project.folder
    paths = [*folder.glob("*.yaml"), *(p for n in _FOLDERS for p in (folder / n).rglob("*.yaml"))]
    unloaded = read_unloaded(project, (path for path in paths if _is_meant(project, path)))
    yield from unloaded.quoting(_left_out(project, unloaded.nodes))


def _may_include(project: Project) -> Iterator[Node]:
    configuration = project.configuration
    core = configuration.root["homeassistant"]
    yield from (configuration.root, core, core["packages"], *configuration.packages)
    for body in (one for kind in _THE_EDITORS.values() for one in configuration.bodies(kind)):
        yield from body.walk()


def _left_out(project: Project, files: list[Node]) -> Iterator[Problem]:
    folder = project.folder
    loaded = {name for routine in project.routines for name in _names(routine.source)}
    for top in files:
        path = project.root / top.location.file
        kind = _THE_EDITORS.get(path.name, "automation") if path.parent == folder else "automation"
        held = top.children() if kind != "automation" else _automations(top)
        # What is also loaded from elsewhere has been moved, and this is the copy left behind.
        if held := [one for one in held if one.is_mapping and loaded.isdisjoint(_names(one))]:
            name = path.relative_to(folder).as_posix()
            yield Problem(
                held[0].location,
                f"nothing includes {name}, so Home Assistant lacks its {count(len(held), kind)}",
                "include it as a package"
                if "automation" in top
                else f"add `{kind}: !include {name}` to configuration.yaml",
            )


def _is_meant(project: Project, path: Path) -> bool:
    name = path.relative_to(project.folder)
    if project.sources.name(path) in project.sources.texts or path.name == "secrets.yaml":
        return False
    if name.as_posix() in _THE_EDITORS:
        return True
    if not path.is_file() or not re.search(rb"trigger|use_blueprint", path.read_bytes()):
        return False
    includes = re.compile(rf"#.*!include\w* +\S*({re.escape(path.name)}|{name.parts[0]}/?\s)")
    is_commented_out = any(map(includes.search, project.sources.texts.values()))
    return not (is_commented_out or _SET_ASIDE.search(name.as_posix().lower()))


def _automations(top: Node) -> list[Node]:
    return [
        entry
        for entry in (top["automation"] or top).as_list()
        if "blueprint" not in entry
        and (
            "use_blueprint" in entry
            or (entry.first("triggers", "trigger") and entry.first("actions", "action"))
        )
        and not any(key in entry for key in ("sensor", "binary_sensor"))
    ]


def _names(entry: Node) -> list[str]:
    return [str(entry[key].value) for key in ("id", "alias") if entry[key].value]
