"""Whether a running Grafana serves a repository's dashboards, and can run their queries."""

import json
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from hassay.errors import CannotRun
from hassay.live.grafana import LiveGrafana
from hassay.live.shell import Shell
from hassay.live.web import token_from
from hassay.project.grafana import Dashboard, Datasource, Target, read_dashboard
from hassay.project.nodes import Node
from hassay.project.problems import Skip
from hassay.project.project import Project
from hassay.project.settings import SETTINGS_FILE, GrafanaDeploy
from hassay.report.model import Report, TestResult
from hassay.wording import count, did_you_mean, some

NO_TOKEN = Skip("Grafana verification", "GRAFANA_TOKEN is not set")
_VARIABLE = re.compile(r"\$\{(\w+)(?::\w+)?\}|\$(\w+)|\[\[(\w+)(?::\w+)?\]\]")
# Grafana assigns these, or rewrites them as it provisions.
_ITS_OWN = ("id", "version", "iteration", "__inputs", "__requires", "__elements")
_SAMPLES = 5
Source = dict[str, Any]


def find_grafana(
    settings: GrafanaDeploy, shell: Callable[[], Shell], url: str | None = None
) -> LiveGrafana | None:
    """None where there is no token."""
    if not (token := token_from("GRAFANA_TOKEN")):
        return None
    if not (url := url or os.environ.get("GRAFANA_URL") or settings.url):
        raise CannotRun(f"set GRAFANA_URL, or url under [deploy.grafana] in {SETTINGS_FILE}")
    through = shell() if settings.through_ssh else None
    if through and not through.host:
        raise CannotRun(f"{SETTINGS_FILE}: to reach Grafana through SSH, set deploy.ssh or HA_SSH")
    return LiveGrafana(url, token, through)


def verify(project: Project, grafana: LiveGrafana | None, *, query: bool) -> Report:
    if not project.grafana:
        raise CannotRun("nothing to verify: no file matches paths.grafana")
    if grafana is None:
        return Report(skipped=[NO_TOKEN])
    report, sources = Report(), grafana.datasources()
    for file in project.grafana:
        name = file.location.file
        if (dashboard := read_dashboard(file)) is None or not dashboard.uid:
            raise CannotRun(f"{name}: this is not a dashboard with a uid; run `hassay check`")
        checks = {
            "exists and is current": _staleness(dashboard, grafana),
            "has real datasources": "\n".join(_unresolved(dashboard, sources)) or None,
        }
        samples = list(_samples(dashboard, sources))[:_SAMPLES] if query else []
        if samples:
            checks["returns rows"] = _emptiness(dashboard, samples, grafana)
        elif query:
            report.skipped.append(Skip(f"a query of {name}", "it has none that can run alone"))
        if dashboard.library_panels:
            panels = count(len(dashboard.library_panels), "library panel")
            report.skipped.append(Skip(f"{panels} of {name}", "their queries are not in the file"))
        report.tests += [
            TestResult(f"{dashboard.uid} {claim}", name, "failed" if fault else "passed", fault)
            for claim, fault in checks.items()
        ]
    report.summary.append(f"Verified {count(len(project.grafana), 'dashboard')} at {grafana.url}")
    return report


def _staleness(dashboard: Dashboard, grafana: LiveGrafana) -> str | None:
    api_version = dashboard.file["apiVersion"].text or None
    if api_version is None and "elements" in dashboard.body:
        api_version = "dashboard.grafana.app/v2"
    served = grafana.dashboard(dashboard.uid, api_version)
    if served is None:
        return "Grafana has no such dashboard, or the token's account may not see its folder"
    ours = {key: value for key, value in dashboard.body.plain().items() if key not in _ITS_OWN}
    if served.get("schemaVersion") != ours.get("schemaVersion"):
        # Grafana has migrated it, which rewrites options but leaves titles and queries.
        theirs = read_dashboard(_as_node(served, dashboard.body))
        ours, served = _essentials(dashboard), _essentials(theirs) if theirs else {}
    place = next(_differences(ours, served, ""), None)
    return None if place is None else f"Grafana serves another version: it differs at {place}"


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


def _unresolved(dashboard: Dashboard, sources: list[Source]) -> Iterator[str]:
    known = [str(source.get(key)) for source in sources for key in ("uid", "name")]
    for target in dashboard.targets:
        wanted = target.datasource
        if wanted.is_built_in or _resolve(wanted, dashboard, sources):
            continue
        if wanted.uid:
            hint = did_you_mean(wanted.uid, known) or f"it has {some(known[::2]) or 'none'}"
            yield f"{target.owner} uses {wanted.uid}, which Grafana does not have; {hint}"
        else:
            yield f"{target.owner} uses the default datasource, and Grafana has none"


def _resolve(wanted: Datasource, dashboard: Dashboard, sources: list[Source]) -> Source | None:
    uid = wanted.uid
    if (match := _VARIABLE.fullmatch(uid)) and (variable := dashboard.variables.get(_name(match))):
        uid = _value_of(variable) or ""
        if plugin := variable["pluginId"].text or (
            variable["type"].text == "datasource" and variable["query"].text
        ):
            # Grafana falls back to the first of the kind where the saved choice is gone.
            kind = [source for source in sources if source.get("type") == plugin]
            chosen = [source for source in kind if uid in (source.get("uid"), source.get("name"))]
            return next(iter(chosen or kind), None)
    if uid in ("", "default"):
        return next((source for source in sources if source.get("isDefault")), None)
    by_key = (s for key in ("uid", "name", "id") for s in sources if str(s.get(key)) == uid)
    return next(by_key, None)


def _name(match: re.Match[str]) -> str:
    return match[1] or match[2] or match[3]


def _value_of(variable: Node) -> str | None:
    """None where it takes a browser to work the value out."""
    values = [node.text for node in variable["current"]["value"].as_list()]
    if not values and variable["type"].text in ("constant", "textbox"):
        values = [variable["query"].text]
    return values[0] if len(values) == 1 and not values[0].startswith("$__") else None


def _samples(dashboard: Dashboard, sources: list[Source]) -> Iterator[tuple[Target, Source]]:
    """Queries with the dashboard's variables filled in. Grafana's server expands its own."""
    values = {name: _value_of(variable) for name, variable in dashboard.variables.items()}

    def fill(match: re.Match[str]) -> str:
        value = values.get(_name(match))
        return match[0] if value is None else json.dumps(value)[1:-1]

    for target in dashboard.targets:
        is_shown = target.role == "panel" and not (
            target.is_hidden or target.datasource.is_built_in
        )
        source = _resolve(target.datasource, dashboard, sources)
        if is_shown and source and target.query.is_mapping:
            text = _VARIABLE.sub(fill, json.dumps(target.query.plain()))
            if not any(_name(match) in values for match in _VARIABLE.finditer(text)):
                reference = {"uid": source.get("uid"), "type": source.get("type")}
                limits = {"intervalMs": 60_000, "maxDataPoints": 500}
                yield target, {**json.loads(text), **limits, "datasource": reference}


def _emptiness(
    dashboard: Dashboard, samples: list[tuple[Target, Source]], grafana: LiveGrafana
) -> str | None:
    span = dashboard.body.first("time", "timeSettings")
    start, end = span["from"].text or "now-24h", span["to"].text or "now"
    for target, query in samples:
        result = grafana.query(query, start, end)
        if result.get("error"):
            return f"the query of {target.owner} failed: {result['error']}"
        columns = (
            frame.get("data", {}).get("values") or () for frame in result.get("frames") or ()
        )
        # A series with nothing in it can still have a column of times.
        if any(cell is not None for values in columns if values for cell in values[-1]):
            return None
    return f"no rows from {start} to {end} for {some(dict.fromkeys(t.owner for t, _ in samples))}"
