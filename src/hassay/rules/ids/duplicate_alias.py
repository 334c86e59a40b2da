"""Two automations with one alias.

The alias gives an automation its entity id and its name in traces and the logbook. With two
alike, which one becomes `automation.name` and which `automation.name_2` depends on load order.
"""

from collections.abc import Iterator

from hassay.rules import Problem, Project, rule
from hassay.rules.ids.repeats import own, repeats


@rule("duplicate-alias", tier=2, impact="housekeeping")
def check(project: Project) -> Iterator[Problem]:
    automations = [routine.body for routine in project.routines if routine.domain == "automation"]
    aliases = [own(body, "alias") for body in automations if body["alias"].text.strip()]
    for node, first in repeats((node.text.strip().casefold(), node) for node in aliases):
        hint = f"rename this one; the other is at {first.location}"
        message = f'the alias "{node.text.strip()}" is used twice'
        yield Problem(node, message, hint, related=((first, "its first use"),))
