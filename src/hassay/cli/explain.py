"""`hassay explain`."""

from pathlib import Path

import click

from hassay.base.errors import CannotRun
from hassay.cli import common


def _rule_ids(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """Built-in rules only: pressing Tab must not run a repository's code."""
    from hassay.project.settings import Settings
    from hassay.rules.registry import all_rules

    return sorted(name for name in all_rules(Path(), Settings()) if name.startswith(typed))


@click.command()
@click.argument("rule", required=False, shell_complete=_rule_ids)
@common.directory_argument
def explain(rule: str | None, directory: Path) -> None:
    """Print a rule's page, or list the rules."""
    from hassay.project.settings import read_settings
    from hassay.rules.pages import index, page
    from hassay.rules.registry import all_rules, no_such_rule

    with common.plain_errors():
        settings = read_settings(directory)
        rules = all_rules(directory, settings)
        if rule and rule not in rules:
            raise CannotRun(no_such_rule(rule, rules))
    common.show(page(rules[rule]) if rule else index(rules.values()))
