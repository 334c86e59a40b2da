"""Every command that the command line has."""

import click

from hassay.cli import main


def commands(group=main, path=()):
    """By the words that are typed."""
    found, context = {}, click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            found |= commands(command, (*path, name))
        else:
            found[" ".join((*path, name))] = command
    return found


def formats_of(command):
    options = (one for one in command.params if "--format" in one.opts)
    return [
        name for one in options if isinstance(one.type, click.Choice) for name in one.type.choices
    ]
