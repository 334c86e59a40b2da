"""An InfluxDB query whose time window is fixed, so it ignores the time picker.

`time > now() - 24h`, `range(start: -1d)` and a written date all show the same period whatever
range is chosen. Use `$timeFilter` in InfluxQL, and `v.timeRangeStart` and `v.timeRangeStop` in
Flux. For a panel that should always show one period, set "Relative time" in its query options.

A bound computed from a variable is fine, and so is plain `now()`. Text left behind by the query
builder does not run and is not read. A hidden query is a warning. Queries of variables may look
at any period.
"""

from collections.abc import Iterator

from hassay.dashboards.grafana.influx_queries import fixed_bound, is_flux
from hassay.dashboards.grafana.panels import Target, read_dashboards
from hassay.rules import Problem, Project, rule
from hassay.source.nodes import Node


@rule("grafana-time-window", tier=0)
def check(project: Project) -> Iterator[Problem]:
    for dashboard in read_dashboards(project.grafana):
        for target in dashboard.targets:
            may_be_influx = target.datasource.type in ("influxdb", "datasource", "")
            if may_be_influx and target.role != "variable" and (problem := _fixed(target)):
                yield problem


def _fixed(target: Target) -> Problem | None:
    for node, code, remedy in _code(target.query):
        if bound := fixed_bound(code):
            return Problem(
                node,
                f"{target.owner} ignores the time picker: `{bound}`",
                f"{remedy}; to pin the period, set the panel's relative time",
                severity="warning" if target.is_hidden else None,
            )
    return None


def _code(query: Node) -> Iterator[tuple[Node, str, str]]:
    """The text that runs, with the way to make it follow the picker."""
    text, is_raw = query["query"], query["rawQuery"].value
    is_built = "measurement" in query
    # A Flux datasource has no builder, and pays no heed to `rawQuery`.
    if is_flux(text.text) and not (is_built and is_raw is False):
        remedy = "use range(start: v.timeRangeStart, stop: v.timeRangeStop), Flux's $timeFilter"
        yield text, text.text, remedy
    elif text.text and (is_raw or (is_raw is None and not is_built)):
        yield text, text.text, "use $timeFilter"
    elif query["rawSql"].text and not is_built:
        yield query["rawSql"], query["rawSql"].text, "use $__timeFilter(time)"
    else:
        for tag in query["tags"].children():
            column = tag["key"].text.partition("::")[0]
            if column.lower() == "time":
                code = f"time {tag['operator'].text or '='} {tag['value'].value}"
                yield tag["value"], code, "delete the condition: the builder adds $timeFilter"
