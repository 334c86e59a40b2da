"""The `hassay` command. Each subcommand imports what it needs only when it runs."""

import gc
import os
import signal
from importlib import import_module
from typing import Any

import click

from hassay import __version__


class _Commands(click.Group):
    """Every module here, `common` aside, holds the command of its own name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        files = sorted(os.listdir(__path__[0]))  # noqa: PTH208 - pkgutil is slow to import
        modules = (name[:-3] for name in files if name.endswith(".py") and name[0].isalpha())
        return [name.replace("_", "-") for name in modules if name != "common"]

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
        gc.set_threshold(50_000)  # a loaded configuration is many objects, and none is garbage
        if os.environ.get("NO_COLOR"):
            ctx.color = False  # which every subcommand inherits
        # Click would exit 1 on Ctrl-C, which means that a problem was found.
        for ending in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(ending) is not signal.SIG_IGN:  # as under nohup
                signal.signal(ending, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="hassay")
def main() -> None:
    """Test a Home Assistant home before it goes live.

    Exit status: 0 passed, 1 found a problem, 2 could not run.
    """
