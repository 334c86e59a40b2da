"""A dashboard that was exported for sharing, with an `__inputs` block.

Only Grafana's import dialog reads `__inputs`. Provisioning and the dashboard API ignore it, so
the placeholders that it declares are never filled in. An empty block is a warning.
"""

from collections.abc import Iterator

from hassay.base.wording import some
from hassay.dashboards.grafana.panels import read_dashboards
from hassay.rules import Problem, Project, rule


@rule("grafana-inputs", tier=0)
def check(project: Project) -> Iterator[Problem]:
    for dashboard in read_dashboards(project.grafana):
        block = dashboard.inputs["__inputs"]
        if not block:
            continue
        declared = some(name for entry in block.children() if (name := entry["name"].text))
        yield Problem(
            dashboard.inputs.key("__inputs"),
            f"__inputs declares {declared or 'nothing'}, and only the import dialog reads it",
            "delete the block, or export the dashboard without the option for sharing externally",
            severity=None if block.value else "warning",
        )
