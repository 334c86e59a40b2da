"""A Grafana query that names no datasource.

It runs on whichever datasource is the default, which differs from one Grafana to the next. A
query may take its panel's datasource, unless that is `-- Mixed --`. An empty uid is always
reported. Hidden queries, variables and annotations that rely on the default are warnings.
"""

from collections.abc import Iterator

from hassay.dashboards.grafana.panels import read_dashboards
from hassay.rules import Problem, Project, rule

_HINT = 'set "datasource" to the uid shown in the address of the datasource\'s settings page'


@rule("grafana-datasource", tier=0)
def check(project: Project) -> Iterator[Problem]:
    for dashboard in read_dashboards(project.grafana):
        blank = [datasource.node for datasource in dashboard.datasources if datasource.is_blank]
        if blank:
            times = f", here and in {len(blank) - 1:,} more" if len(blank) > 1 else ""
            first = min(blank, key=lambda node: node.location)
            yield Problem(first, f"the datasource uid is empty{times}", _HINT)
        for target in dashboard.targets:
            datasource = target.datasource
            is_named = datasource.uid and not datasource.is_mixed
            if is_named or datasource.is_blank or datasource.is_built_in:
                continue
            yield Problem(
                datasource.node,
                f"{target.owner} has a query with no datasource",
                _HINT,
                severity="warning" if target.is_hidden or target.role != "panel" else None,
            )
