"""The `hassay` command. Each subcommand imports what it needs only when it runs."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from hassay import __version__
from hassay.base import interrupts

# Each is the command of its own name, in the module of that name.
_BY_JOB = {
    "Check a home or a change": ("check", "test", "diff"),
    "Look further": ("upgrade", "stress", "replay", "sim"),
    "Set up a repository": ("init", "snapshot", "pull-dashboard"),
    "Go live": ("deploy", "verify-grafana"),
    "Develop an integration or a battery planner": ("scenario", "diag", "bench"),
    "Reference and upkeep": ("explain", "schema", "cache"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name for names in _BY_JOB.values() for name in names)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        widest = max(map(len, self.list_commands(ctx)))
        for job, names in _BY_JOB.items():
            rows = [
                (name.ljust(widest), command.get_short_help_str(formatter.width))
                for name in names
                if (command := self.get_command(ctx, name))
            ]
            with formatter.section(job):
                formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"{__name__}.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        from hassay.base.progress import sent_to
        from hassay.report.progress import show

        ctx.with_resource(sent_to(show))
        gc.set_threshold(500_000)  # a loaded configuration is many objects, and none is garbage
        if os.environ.get("NO_COLOR"):
            ctx.color = False  # which every subcommand inherits
        with _as_interrupted():
            return super().invoke(ctx)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _as_interrupted():  # --help imports every command
            return super().parse_args(ctx, args)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        from hassay.cli.common import plain_errors

        with plain_errors():
            return super().main(*args, **kwargs)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        interrupts.run_to_the_end(lambda: self.main(*args, **kwargs))


@contextmanager
def _as_interrupted() -> Iterator[None]:
    """Click would exit 1 on Ctrl-C, which means that a problem was found."""
    try:
        yield
    except KeyboardInterrupt:
        raise click.exceptions.Exit(interrupts.STATUS) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="hassay")
def main() -> None:
    """Test a Home Assistant home before it goes live.

    Exit status: 0 passed, 1 found a problem, 2 could not run.
    """
