"""`hassay verify-grafana`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hassay.cli import common

if TYPE_CHECKING:
    from hassay.project.project import Project
    from hassay.report.model import Report


@click.command("verify-grafana")
@common.directory_argument
@click.option("--url", metavar="URL", help="Grafana's URL. The token comes from GRAFANA_TOKEN.")
@click.option("--through-ssh", is_flag=True, help="Ask from the deploy target, with its curl.")
@click.option("--query", is_flag=True, help="Also check that a sample query returns rows.")
@common.format_option
@common.strict_option
def verify_grafana(
    directory: Path, url: str | None, through_ssh: bool, query: bool, format_name: str, strict: bool
) -> None:
    """Check that Grafana serves the repository's dashboards."""
    from hassay.deploy.grafana.checks import find_grafana, verify
    from hassay.deploy.session import open_session

    def work(project: Project) -> Report:
        with open_session(project.root) as session:
            settings = session.deploy.grafana
            if through_ssh:
                settings = settings.model_copy(update={"through_ssh": True})
            grafana = find_grafana(settings, lambda: session.shell("grafana"), url)
            report = verify(project, grafana, query=query or settings.query)
        report.strict = strict
        return report

    sys.exit(common.run_and_print(directory, None, format_name, work))
