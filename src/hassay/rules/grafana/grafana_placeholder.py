"""A datasource placeholder that nothing fills in, such as `${DS_INFLUXDB}`.

Grafana looks for a datasource of that very name, and the panel shows no data. A placeholder is
fine when the dashboard has a variable of that name. The `${VAR_...}` that an export leaves in a
constant is reported too. Each placeholder is reported once for a dashboard, at its first use.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from hassay.base.wording import nearest
from hassay.dashboards.grafana.panels import VARIABLE, Dashboard, read_dashboards, variable_name
from hassay.rules import Problem, Project, rule
from hassay.source.nodes import Node


@rule("grafana-placeholder", tier=0)
def check(project: Project) -> Iterator[Problem]:
    for dashboard in read_dashboards(project.grafana):
        for name, uses in _unresolved(dashboard).items():
            if meant := nearest(name, dashboard.variables, cutoff=0.85):
                hint = f"did you mean the variable {meant}?"
            elif name.startswith("VAR_"):
                hint = "write the constant's value in its place"
            else:
                hint = f"write the datasource's uid, or add a datasource variable called {name}"
            times = f" (used {len(uses):,} times)" if len(uses) > 1 else ""
            yield Problem(
                min(uses, key=lambda node: node.location),
                f"no dashboard variable fills in ${{{name}}}{times}",
                hint,
            )


def _unresolved(dashboard: Dashboard) -> dict[str, list[Node]]:
    values = (variable["query"] for variable in dashboard.variables.values())
    holders = [
        *(datasource.node for datasource in dashboard.datasources),
        *(value for value in values if re.fullmatch(r"\$\{(VAR|DS)_[^}]*\}", value.text)),
    ]
    # A constant that holds its own name as a placeholder has been given no value.
    filled = {n for n, v in dashboard.variables.items() if v["query"].text != f"${{{n}}}"}
    uses = defaultdict(list)
    for node in holders:
        for name in map(variable_name, VARIABLE.finditer(node.text)):
            if name not in filled and not name.startswith("__"):
                uses[name].append(node)
    return uses
