"""`hassay bench`. Options answer to Predbat's spellings too, such as --random-count."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hassay.cli import common

if TYPE_CHECKING:
    from hassay.energy.inputs.template import SiteTemplate

_Command = Callable[..., None]

_FILE = click.Path(path_type=Path, dir_okay=False)
_FOLDER = click.Path(path_type=Path, file_okay=False, exists=True)
_SECONDS = click.FloatRange(0, 1e6, min_open=True)
_SCENARIOS = "random_scenarios.yaml"


class _Bench(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for name in self.commands:
            if (flag := f"--random-{name}") in args:
                rest = [word for word in args if word != flag]
                args = rest if rest[:1] == [name] else [name, *rest]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            if ctx.invoked_subcommand == "run":
                _warn("interrupted; the same command resumes the run")
            raise


def _warn(text: str) -> None:
    common.say(f"hassay: {text}", err=True)


def _option(name: str, alias: str = "random", **settings: Any) -> Callable[[_Command], _Command]:
    return click.option(f"--{name}", f"--{alias}-{name}", show_default=True, **settings)


_template_option = _option(
    "template", type=_FILE, help="A site file or a Predbat debug file. Built in by default."
)


def _planning_options(command: _Command) -> _Command:
    for option in reversed(
        [
            _option("scenarios", type=_FILE, default=_SCENARIOS),
            _template_option,
            click.option(
                "--planner",
                default="optimal",
                show_default=True,
                help="optimal, none, self-consumption, emhass, haeo, home, "
                "python:MODULE:FUNCTION or command:PROGRAM.",
            ),
            click.option("--home", type=_FOLDER, default=".", help="The repository, for home."),
            click.option(
                "--integration", metavar="DIR", type=_FOLDER, help="A checkout of HAEO, for haeo."
            ),
            common.version_option,
            click.option("--timeout", type=_SECONDS, default=300, help="Seconds for one plan."),
            click.option(
                "--time-limit", type=_SECONDS, default=30, help="Seconds to solve a scenario."
            ),
        ]
    ):
        command = option(command)
    return command


def _template(path: Path | None) -> SiteTemplate:
    from hassay.energy.inputs.template import load_template

    template = load_template(path)
    for note in template.notes:
        _warn(note)
    return template


@click.group(cls=_Bench)
def bench() -> None:
    """Score home-battery planners against the proven optimum."""


@bench.command()
@_option("count", type=click.IntRange(1, 100_000), default=100)
@_option("seed", type=int, default=0, help="Scenario i comes from this seed plus i.")
@_option("output", type=_FILE, default=_SCENARIOS)
@click.option("--hours", type=click.IntRange(1, 8784), default=48, show_default=True)
@click.option("--step", "--step-minutes", type=click.Choice([5, 10, 15, 30, 60]), default=30)
def generate(count: int, seed: int, output: Path, hours: int, step: int) -> None:
    """Make synthetic scenarios, the same from the same seed."""
    from hassay.base import wording
    from hassay.base.errors import CannotRun
    from hassay.energy.inputs import generator
    from hassay.energy.inputs.scenario_file import write_scenarios

    if count * hours * 60 // step > generator.MAX_STEPS_IN_ALL:
        raise CannotRun(f"one file holds at most {generator.MAX_STEPS_IN_ALL:,} steps in all")
    write_scenarios(output, (generator.generate(n, seed + n, hours, step) for n in range(count)))
    common.say(f"Wrote {wording.count(count, 'scenario')} to {output}")


@bench.command("import")
@click.argument("series", type=_FILE)
@_template_option
@_option("output", type=_FILE, required=True)
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For 01/02/2026.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, for 1,234.")
@click.option("--time-zone", metavar="ZONE", help="For local times that cross a clock change.")
def import_(
    series: Path,
    template: Path | None,
    output: Path,
    date_order: str | None,
    decimal: str | None,
    time_zone: str | None,
) -> None:
    """Make one scenario of a real series, from CSV."""
    from hassay.energy.inputs.scenario_file import write_scenarios
    from hassay.energy.output import refuse_to_replace
    from hassay.energy.series.table import import_series

    refuse_to_replace(output, series, template)
    scenario = import_series(series, _template(template), date_order, decimal, time_zone)
    write_scenarios(output, [scenario])
    steps = f"{len(scenario['series']['load_kw']):,} steps of {scenario['step_minutes']:g} minutes"
    common.say(f"Wrote {steps} from {scenario['start']} to {output}")


@bench.command()
@_planning_options
@_option("scenario", type=int, metavar="ID", help="Run only this one; the other results stay.")
@_option("results", type=_FILE, default="random_results.json")
@click.option("--full-debug", is_flag=True, help="Write plan_scenario{id}.html beside the results.")
@click.option("--jobs", "-j", type=click.IntRange(1, 1024), help="Scenarios at once. One a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--fresh", is_flag=True, help="Do not resume an interrupted run.")
def run(
    scenarios: Path,
    template: Path | None,
    scenario: int | None,
    results: Path,
    jobs: int | None,
    scheduler: str | None,
    fresh: bool,
    **job: Any,
) -> None:
    """Score one planner on every scenario. Exits 1 if it fails any."""
    from hassay.energy.job import Job
    from hassay.energy.running.runner import BenchmarkRun

    totals = BenchmarkRun(
        Job(**job), scenarios, _template(template), results, scenario, jobs, scheduler, fresh
    ).execute()
    sys.exit(1 if totals.failed else 0)


@bench.command()
@click.argument("files", metavar="A.json B.json [MORE]...", type=_FILE, nargs=-1, required=True)
@click.option("--fail-if-worse", is_flag=True, help="Exit 1 on any regression from A.")
@click.option("--tolerance", type=click.FloatRange(0), help="The largest change that is none.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["terminal", "json", "html"]),
    default="terminal",
    show_default=True,
)
@click.option("--html", type=_FILE, metavar="FILE", help="Also write the report as a page.")
def compare(
    files: tuple[Path, ...],
    fail_if_worse: bool,
    tolerance: float | None,
    format_name: str,
    html: Path | None,
) -> None:
    """Compare two results files, or rank more."""
    from hassay.energy.output import refuse_to_replace, writing_output
    from hassay.energy.reports.comparison import Comparison, League
    from hassay.energy.reports.formats import render
    from hassay.energy.reports.results import RunResults

    if len(files) < 2:
        raise click.UsageError("give at least two results files")
    first, *others = runs = [RunResults(path) for path in files]
    comparisons = [Comparison(first, other, tolerance) for other in others]
    compared = League(runs, tolerance) if len(runs) > 2 else comparisons[0]
    if html:
        refuse_to_replace(html, *files)
        with writing_output(html) as file:
            file.write(render(compared, "html", html.parent))
    common.show(render(compared, format_name, Path()))
    short = [
        f"{each.b.name} {each.shortfall} {first.name}" for each in comparisons if each.shortfall
    ]
    if fail_if_worse and short:
        _warn("; ".join(short))
        sys.exit(1)


@bench.command()
@_planning_options
@_option("scenario", type=int, metavar="ID", help="The first by default.")
@_option("lines", "random-profile", type=click.IntRange(1), default=30)
@_option(
    "sort",
    "random-profile",
    type=click.Choice(["cumulative", "tottime", "calls"]),
    default="cumulative",
)
@_option("output", "random-profile", type=_FILE, help="Also write a .prof file, for snakeviz.")
def profile(
    scenarios: Path,
    template: Path | None,
    scenario: int | None,
    lines: int,
    sort: str,
    output: Path | None,
    **job: Any,
) -> None:
    """Show where a planner spends its time on one scenario."""
    from hassay.energy.inputs.scenario_file import ScenarioFile
    from hassay.energy.job import Job
    from hassay.energy.output import refuse_to_replace
    from hassay.energy.plan import PlannerFailed
    from hassay.energy.running import profiling
    from hassay.energy.scenario import pose

    if output:
        refuse_to_replace(output, scenarios, template)
    loaded = _template(template)
    with ScenarioFile(scenarios, loaded.predbat, scenario) as file:
        problem = pose(next(iter(file)), loaded.site)
    try:
        table = profiling.profile(Job(**job), problem, sort, lines, output)
    except PlannerFailed as error:
        _warn(f"the planner failed on scenario {problem.id}: {error}")
        sys.exit(1)
    common.say(f"Profile of scenario {problem.id}:\n{table}")
