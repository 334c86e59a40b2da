"""`hassay schema`."""

import click


@click.command()
def schema() -> None:
    """Print the JSON Schema of test files, for an editor."""
    from hassay.behaviour.schema import schema_text

    click.echo(schema_text(), nl=False)
