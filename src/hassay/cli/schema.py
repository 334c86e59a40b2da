"""`hassay schema`."""

import click

from hassay.cli import common


@click.command()
def schema() -> None:
    """Print the JSON Schema of test files, for an editor."""
    from hassay.testing.schema import schema_text

    common.show(schema_text().rstrip())
