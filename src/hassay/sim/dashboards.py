"""A repository's dashboards, each at the address that it has in the live home."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from hassay.project.project import Project
from hassay.project.settings import matching
from hassay.protocol.sim import DEFAULT_DASHBOARD, Dashboard
from hassay.snapshot.reading.stored import read_dashboards
from hassay.source.nodes import UI, Kind, Node
from hassay.source.shown import show

BY_AREA = Dashboard(
    url_path="hassay-areas", title="Areas", config={"strategy": {"type": "original-states"}}
)


class Found(NamedTuple):
    title: str
    node: Node | None
    why_not: str = ""


def find_dashboards(project: Project) -> dict[str, Found]:
    """By URL path. A file comes before what the home has stored under the same path."""
    found: dict[str, Found] = {}
    for source in (_declared, _in_files, _stored, _in_snapshot):
        for url_path, one in source(project):
            if not any(one.node is other.node for other in found.values() if other.node):
                found.setdefault(url_path, one)
    return found


def plain(node: Node) -> Any:
    """Less the parts that did not load."""
    if node.is_mapping:
        return {str(k): plain(child) for k, child in node.items() if child.kind is not Kind.BROKEN}
    if node.is_list:
        return [plain(child) for child in node.value if child.kind is not Kind.BROKEN]
    return node.value


def _declared(project: Project) -> Iterator[tuple[str, Found]]:
    def in_file(title: str, name: str) -> Found:
        path = project.loader.resolve(project.folder, name)
        if not project.loader.is_file(path):
            return Found(title, None, f"there is no {name}")
        return _if_whole(title, project.loader.load(path), name)

    for body in project.configuration.bodies("lovelace"):
        if body["mode"].text.lower() == "yaml":
            yield DEFAULT_DASHBOARD, in_file("Overview", "ui-lovelace.yaml")
        for url_path, one in body["dashboards"].items():
            title = one["title"].text if one["title"].kind is Kind.WRITTEN else ""
            yield _usable(str(url_path)), in_file(title or str(url_path), one["filename"].text)


def _in_files(project: Project) -> Iterator[tuple[str, Found]]:
    patterns = project.settings.paths.lovelace
    names = {project.sources.name(path) for one in patterns for path in matching(project.root, one)}
    for node in project.dashboards:
        if (name := node.location.file) in names:
            title = node["title"].text or PurePosixPath(name).stem
            yield _usable(project.settings.dashboard_path(name)), _if_whole(title, node, name)


def _stored(project: Project) -> Iterator[tuple[str, Found]]:
    storage = project.folder / ".storage"
    for one in read_dashboards(storage, project.sources.name(storage)):
        title, config = one["title"], one["config"]
        node = show(project.sources, f"{UI}Dashboards > {title}", config)
        yield _usable(one["url_path"]), Found(title, node)


def _in_snapshot(project: Project) -> Iterator[tuple[str, Found]]:
    for one in (project.snapshot and project.snapshot.dashboards) or ():
        why = (
            f"the snapshot has only its outline; `hassay pull-dashboard {one['url_path']}` gets it"
        )
        yield one["url_path"], Found(one["title"], None, why)


def _if_whole(title: str, node: Node, name: str) -> Found:
    if node.is_mapping and ("views" in node or "strategy" in node):
        return Found(title, node)
    why = "does not load here" if node.kind is Kind.BROKEN else "has no views"
    return Found(title, None, f"{name} {why}")


def _usable(url_path: str) -> str:
    """Paths without a hyphen are kept for Home Assistant's own panels."""
    return url_path if "-" in url_path or url_path == DEFAULT_DASHBOARD else f"dashboard-{url_path}"
