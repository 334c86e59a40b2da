"""An action aimed at an entity of another domain.

`light.turn_on` on a switch does nothing, and Home Assistant logs only a warning. Use the
entity's own action, or `homeassistant.turn_on`, which serves every domain.
"""

from collections.abc import Iterator

from hassay.ha.domains import ENTITY_DOMAINS, domain_of
from hassay.logic.references import entity_ids
from hassay.rules import Problem, Project, rule

# Their actions take entities of other domains.
_ANY_TARGET = ("conversation", "device_tracker", "group", "notify", "scene", "script", "tts")


@rule("wrong-domain", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for routine in project.routines:
        for part in routine.walk():
            domain = domain_of(part.action.text)
            if domain not in ENTITY_DOMAINS or domain in _ANY_TARGET:
                continue
            for node in part.targets():
                for name in filter(project.inventory.exists, entity_ids(node)):
                    if domain_of(name) not in (domain, "group"):
                        message = f"{part.action.text} does nothing to {name}"
                        hint = f"use an action of the {domain_of(name)} domain"
                        yield Problem(node, message, hint, subject=name)
