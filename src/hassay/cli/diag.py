"""`hassay diag`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from hassay.cli import common
from hassay.cli.scenario import subject_options


@click.command()
@click.option(
    "--file",
    "-f",
    "path",
    required=True,
    type=click.Path(exists=True, path_type=Path),
    help="A scenario's folder, or a diagnostics download.",
)
@click.option("--compare", "-c", is_flag=True, help="Show stored and recomputed side by side.")
@click.option("--outputs-only", "-o", is_flag=True, help="Show the stored outputs; run nothing.")
@subject_options
def diag(
    path: Path,
    compare: bool,
    outputs_only: bool,
    integration: str | None,
    adapter: Path | None,
    ha_version: str | None,
) -> None:
    """Rerun one scenario and print its plan. Nothing is written."""
    from hassay.base.errors import CannotRun
    from hassay.base.wording import count
    from hassay.scenarios import folders, run, tables
    from hassay.scenarios.comparing import comparison, explanation
    from hassay.scenarios.subjects import Subjects

    if compare and outputs_only:
        raise click.UsageError("--compare reruns the scenario and -o does not; choose one")
    subjects = Subjects(integration, ha_version, adapter)
    with common.plain_errors(), run.adapter_faults(), subjects:
        path = folders.only_one(path)
        scenario, chosen = run.load(path, Path.cwd(), subjects)
        stored, zone = run.stored_outputs(scenario), scenario.zone
        if not stored and (compare or outputs_only):
            raise CannotRun(f"{scenario.files['outputs']} is missing or empty")
        ran = None if outputs_only else run.rerun(scenario, chosen, subjects)
        if ran and ran.failure:
            common.say(ran.failure, err=True)
            sys.exit(1)
        shown = ran.outputs if ran else stored
        lines = [
            f"{run.name_of(path)}: {scenario.start.astimezone(zone):%Y-%m-%d %H:%M:%S} {zone}, "
            f"{count(len(scenario.inputs), 'input')}, {count(len(shown), 'output')}"
        ]
        if objective := chosen.objective(shown):
            was = f" (stored {stored[objective]['state']})" if ran and objective in stored else ""
            lines.append(f"Objective: {shown[objective]['state']}{was}")
        if ran and compare:
            lines += tables.side_by_side(stored, shown, chosen, zone)
            found = comparison.compare(stored, shown, ran.disabled, chosen)
            is_same = not (found.fails or found.shadow_prices)
            lines.append(
                "The outputs match." if is_same else explanation.explain(found, chosen, zone)
            )
        else:
            lines += tables.table(shown, chosen, zone)
    common.say("\n".join(lines))
