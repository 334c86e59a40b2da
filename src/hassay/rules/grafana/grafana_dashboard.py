"""A file among the Grafana dashboards that is not one.

A dashboard has `panels`, `rows` or, in schema v2, `elements`, at the top or inside `dashboard`
or `spec`. In any other file nothing can be checked. An empty dashboard is a warning.
Library panels keep their queries in Grafana, so they are listed as skipped.
"""

from collections.abc import Iterator

from hassay.base.wording import count
from hassay.dashboards.grafana.panels import read_dashboard
from hassay.rules import Problem, Project, Skip, rule
from hassay.source.nodes import Kind


@rule("grafana-dashboard", tier=0)
def check(project: Project) -> Iterator[Problem | Skip]:
    for file in project.grafana:
        if file.kind is Kind.BROKEN:
            continue
        dashboard = read_dashboard(file)
        if dashboard is None:
            yield Problem(
                file,
                "this is not a Grafana dashboard: it has no `panels`, `rows` or `elements`",
                "export the dashboard again, or leave the file out of paths.grafana",
            )
        elif dashboard.library_panels:
            panels = count(len(dashboard.library_panels), "library panel")
            yield Skip(f"{panels} in {file.location.file}", "the queries are stored in Grafana")
        elif not dashboard.body.first("elements", "panels", "rows").value and not dashboard.targets:
            hint = "export it again, or delete the file"
            yield Problem(dashboard.body, "the dashboard has no panels", hint, "warning")
