"""Whether the dashboard that Grafana serves is the one that a file holds."""

import json
from collections.abc import Iterator
from typing import Any

from hassay.dashboards.grafana.panels import Dashboard, read_dashboard
from hassay.live.grafana import LiveGrafana, Served
from hassay.source.nodes import Node

# Grafana assigns these, or rewrites them as it provisions.
_ITS_OWN = ("id", "version", "iteration", "__inputs", "__requires", "__elements")
# What Grafana leaves out of a panel as it saves.
_PANEL_DEFAULTS = {"targets": [{"refId": "A"}], "gridPos": {"x": 0, "y": 0, "h": 3, "w": 6}}
Body = dict[str, Any]


def served_version(dashboard: Dashboard, grafana: LiveGrafana) -> Served | None:
    api_version = dashboard.file["apiVersion"].text or None
    if api_version is None and "elements" in dashboard.body:
        api_version = "dashboard.grafana.app/v2"
    return grafana.dashboard(dashboard.uid, api_version)


def difference(dashboard: Dashboard, served: Served) -> str | None:
    """The first place where Grafana lacks a value that the file sets."""
    ours, theirs = _without_its_own(dashboard.body.plain()), served.body
    if theirs.get("schemaVersion") != ours.get("schemaVersion"):
        migrated = read_dashboard(_as_node(theirs, dashboard.body))
        ours, theirs = _essentials(dashboard), _essentials(migrated) if migrated else {}
    elif "apiVersion" in dashboard.file:
        ours, theirs = _tidied(ours), _tidied(theirs)
    return next(_differences(ours, theirs, ""), None)


def holds(content: bytes, served: Served, like: Dashboard) -> bool:
    """Whether Grafana would lose nothing by going back to a version of a dashboard's file."""
    if (version := parsed(content, like.body)) is None:
        return False
    if not served.may_be_edited:
        return difference(version, served) is None
    sides = (_without_its_own(side) for side in (version.body.plain(), served.body))
    ours, theirs = (_pruned(_tidied({**side, "schemaVersion": None})) for side in sides)
    return bool(ours == theirs)


def parsed(content: bytes, like: Node) -> Dashboard | None:
    try:
        return read_dashboard(_as_node(json.loads(content), like))
    except ValueError:
        return None


def as_file(body: Body, like: Dashboard) -> bytes:
    """In the envelope that the repository's file has."""
    body = _without_its_own(body)
    whole = body if like.body is like.file else {**like.file.plain(), "spec": body}
    return (json.dumps(whole, indent=2, ensure_ascii=False) + "\n").encode()


def _as_node(value: Any, like: Node) -> Node:
    if isinstance(value, dict):
        value = {key: _as_node(child, like) for key, child in value.items()}
    elif isinstance(value, list):
        value = [_as_node(child, like) for child in value]
    return Node(value, like.location)


def _without_its_own(body: Body) -> Body:
    return {key: value for key, value in body.items() if key not in _ITS_OWN}


def _essentials(dashboard: Dashboard) -> Body:
    """What a migration to a newer schema leaves alone."""
    queries = [
        {**target.query.plain(), "datasource": None, "panel": target.title}
        for target in dashboard.targets
        if target.role == "panel" and target.query.is_mapping
        if target.query.plain().keys() - {"refId", "datasource"}
    ]
    queries.sort(
        key=lambda query: (query["panel"], str(query.get("query")), str(query.get("refId")))
    )
    panels = dashboard.body["panels"].children()
    ids = [panel["id"].value for panel in panels]
    looks = {
        f"id {panel['id'].value}": {
            "width": panel["gridPos"]["w"].value,
            "unit": panel["fieldConfig"]["defaults"]["unit"].value,
        }
        for panel in panels
        if panel["id"].value and ids.count(panel["id"].value) == 1
        if panel["gridPos"].plain() != _PANEL_DEFAULTS["gridPos"] and "libraryPanel" not in panel
    }
    return {"title": dashboard.body["title"].value, "queries": queries, "panels": looks}


def _tidied(body: Body) -> Body:
    """As Grafana stores a resource, and as its editor saves."""
    tidy = {**body, "uid": None, "style": None}
    if isinstance(body.get("panels"), list):
        tidy["panels"] = _tidied_panels(body["panels"])
    variables = body.get("templating")
    if isinstance(variables, dict) and isinstance(variables.get("list"), list):
        tidy["templating"] = {**variables, "list": list(map(_tidied_variable, variables["list"]))}
    notes = body.get("annotations")
    if isinstance(notes, dict) and isinstance(notes.get("list"), list):
        own = [n for n in notes["list"] if not (isinstance(n, dict) and n.get("builtIn"))]
        tidy["annotations"] = {**notes, "list": own}
    return tidy


def _tidied_panels(panels: list[Any]) -> list[Body]:
    tidy = []
    for panel in panels:
        if not isinstance(panel, dict) or panel.keys() & {"repeatPanelId", "repeatedByRow"}:
            continue
        kept = ("title", "gridPos", "libraryPanel") if panel.get("libraryPanel") else panel
        panel = {k: panel.get(k) for k in kept if panel.get(k) != _PANEL_DEFAULTS.get(k)}
        panel |= {"type": panel.pop("autoMigrateFrom", panel.get("type")), "scopedVars": None}
        if isinstance(panel.get("panels"), list):
            panel["panels"] = _tidied_panels(panel["panels"])
        tidy.append(panel)
    return sorted(tidy, key=_position)


def _position(panel: Body) -> list[float]:
    place = panel["gridPos"] if isinstance(panel.get("gridPos"), dict) else {}
    return [n if isinstance(n := place.get(axis), int | float) else 0 for axis in "yx"]


def _tidied_variable(variable: Any) -> Any:
    if isinstance(variable, dict) and variable.get("type") in ("constant", "datasource"):
        variable = {**variable, "options": None}
    return {**variable, "index": None} if isinstance(variable, dict) else variable


def _pruned(value: Any) -> Any:
    """Without what is empty. False and zero are settings."""
    if isinstance(value, dict):
        pairs = ((key, _pruned(child)) for key, child in value.items())
        return {key: child for key, child in pairs if child not in (None, "", [], {})}
    return list(map(_pruned, value)) if isinstance(value, list) else value


def _differences(ours: Any, theirs: Any, path: str) -> Iterator[str]:
    """Grafana may add defaults and drop empty values."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key, value in ours.items():
            if value is not None:
                yield from _differences(value, theirs.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for number, (one, other) in enumerate(zip(ours, theirs, strict=True)):
            yield from _differences(one, other, f"{path}[{number}]")
    elif ours != theirs and (_pruned(ours) or theirs is not None):
        yield path
