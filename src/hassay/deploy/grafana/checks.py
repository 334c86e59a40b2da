"""Whether a running Grafana serves a repository's dashboards, and can run their queries."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from hassay.base.errors import CannotRun
from hassay.base.wording import count, did_you_mean, some
from hassay.dashboards.grafana.panels import (
    VARIABLE,
    Dashboard,
    Datasource,
    Target,
    read_dashboard,
    variable_name,
)
from hassay.deploy.grafana.versions import difference, served_version
from hassay.live.grafana import LiveGrafana
from hassay.live.shell import Shell
from hassay.live.web import token_from
from hassay.project.project import Project
from hassay.project.settings import SETTINGS_FILE, GrafanaDeploy
from hassay.report.model import Report, TestResult
from hassay.source.nodes import Node
from hassay.source.problems import Skip

NO_TOKEN = Skip("Grafana verification", "GRAFANA_TOKEN is not set")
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


def verify(
    project: Project,
    grafana: LiveGrafana | None,
    *,
    query: bool,
    sent: Collection[str] | None = None,
) -> Report:
    """Only the files named in `sent`, if it is given, must be current."""
    if not project.grafana:
        raise CannotRun("nothing to verify: no file matches paths.grafana")
    if grafana is None:
        return Report(skipped=[NO_TOKEN])
    report, sources = Report(), grafana.datasources()
    for file in project.grafana:
        name = file.location.file
        if (dashboard := read_dashboard(file)) is None:
            raise CannotRun(f"{name}: this is not a Grafana dashboard; run `hassay check`")
        checks = {}
        if not dashboard.uid:
            report.skipped.append(Skip(f"whether {name} is current", "it has no uid to ask for"))
        elif sent is None or name in sent:
            checks["exists and is current"] = _staleness(dashboard, grafana)
        checks["has real datasources"] = "\n".join(_unresolved(dashboard, sources)) or None
        samples = list(_samples(dashboard, sources))[:_SAMPLES] if query else []
        if samples:
            checks["returns rows"] = _emptiness(dashboard, samples, grafana)
        elif query:
            report.skipped.append(Skip(f"a query of {name}", "it has none that can run alone"))
        if dashboard.library_panels:
            panels = count(len(dashboard.library_panels), "library panel")
            report.skipped.append(Skip(f"{panels} of {name}", "their queries are not in the file"))
        label = dashboard.uid or dashboard.body["title"].text
        report.tests += [
            TestResult(f"{label} {claim}", name, "failed" if fault else "passed", fault)
            for claim, fault in checks.items()
        ]
    report.summary.append(f"Verified {count(len(project.grafana), 'dashboard')} at {grafana.url}")
    return report


def _staleness(dashboard: Dashboard, grafana: LiveGrafana) -> str | None:
    if (served := served_version(dashboard, grafana)) is None:
        return (
            "Grafana has no such dashboard: no provider of its reads the file's folder, "
            "or the token's account may not see the dashboard"
        )
    place = difference(dashboard, served)
    return None if place is None else f"Grafana serves another version: it differs at {place}"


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
    use = VARIABLE.fullmatch(uid)
    if use and (variable := dashboard.variables.get(variable_name(use))):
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
        value = values.get(variable_name(match))
        return match[0] if value is None else json.dumps(value)[1:-1]

    for target in dashboard.targets:
        is_shown = target.role == "panel" and not (
            target.is_hidden or target.datasource.is_built_in
        )
        source = _resolve(target.datasource, dashboard, sources)
        if is_shown and source and target.query.is_mapping:
            text = VARIABLE.sub(fill, json.dumps(target.query.plain()))
            if not any(variable_name(match) in values for match in VARIABLE.finditer(text)):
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
