"""Whether the dashboard that Grafana serves is the one that a file holds."""

import json
from collections.abc import Iterator
from typing import Any

from hassay.dashboards.grafana.panels import Dashboard, read_dashboard
from hassay.live.grafana import LiveGrafana
from hassay.source.nodes import Node

# Grafana assigns these, or rewrites them as it provisions.
_ITS_OWN = ("id", "version", "iteration", "__inputs", "__requires", "__elements")
Served = dict[str, Any]


def served_version(dashboard: Dashboard, grafana: LiveGrafana) -> Served | None:
    api_version = dashboard.file["apiVersion"].text or None
    if api_version is None and "elements" in dashboard.body:
        api_version = "dashboard.grafana.app/v2"
    return grafana.dashboard(dashboard.uid, api_version)


def difference(dashboard: Dashboard, served: Served) -> str | None:
    """The first place where Grafana lacks a value that the file sets."""
    ours = {key: value for key, value in dashboard.body.plain().items() if key not in _ITS_OWN}
    if served.get("schemaVersion") != ours.get("schemaVersion"):
        # Grafana has migrated it, which rewrites options but leaves titles and queries.
        theirs = read_dashboard(_as_node(served, dashboard.body))
        ours, served = _essentials(dashboard), _essentials(theirs) if theirs else {}
    return next(_differences(ours, served, ""), None)


def holds(content: bytes, served: Served, like: Dashboard) -> bool:
    """Whether another version of a dashboard's file is the one that Grafana serves."""
    try:
        version = read_dashboard(_as_node(json.loads(content), like.body))
    except ValueError:
        return False
    return version is not None and difference(version, served) is None


def as_file(served: Served, like: Dashboard) -> bytes:
    """In the envelope that the repository's file has."""
    body = {key: value for key, value in served.items() if key not in _ITS_OWN}
    whole = body if like.body is like.file else {**like.file.plain(), "spec": body}
    return (json.dumps(whole, indent=2, ensure_ascii=False) + "\n").encode()


def _as_node(value: Any, like: Node) -> Node:
    if isinstance(value, dict):
        value = {key: _as_node(child, like) for key, child in value.items()}
    elif isinstance(value, list):
        value = [_as_node(child, like) for child in value]
    return Node(value, like.location)


def _essentials(dashboard: Dashboard) -> dict[str, Any]:
    queries = [
        {**target.query.plain(), "datasource": None, "panel": target.title}
        for target in dashboard.targets
        if target.role == "panel" and target.query.is_mapping
    ]
    return {"title": dashboard.body["title"].value, "queries": queries}


def _differences(ours: Any, theirs: Any, path: str) -> Iterator[str]:
    """Grafana may add defaults and drop empty values."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key, value in ours.items():
            if value is not None:
                yield from _differences(value, theirs.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for number, (one, other) in enumerate(zip(ours, theirs, strict=True)):
            yield from _differences(one, other, f"{path}[{number}]")
    elif ours != theirs and (ours or theirs is not None):
        yield path
