"""An action aimed at an entity of another domain.

`light.turn_on` on a switch does nothing, and Home Assistant logs only a warning. Use the
entity's own action, or `homeassistant.turn_on`, which serves every domain.
"""

from collections.abc import Iterator

from hassay.ha.domains import ENTITY_DOMAINS, domain_of
from hassay.logic.steps import Call
from hassay.rules import Problem, Project, rule

# Their actions take entities of other domains.
_ANY_TARGET = ("conversation", "device_tracker", "group", "notify", "scene", "script", "tts")


@rule("wrong-domain", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for routine in project.routines:
        for call in routine.find(Call):
            domain = domain_of(call.name)
            if domain not in ENTITY_DOMAINS or domain in _ANY_TARGET:
                continue
            for entity in call.target.entities:
                own = domain_of(entity.text)
                if own not in (domain, "group") and project.inventory.exists(entity.text):
                    message = f"{call.name} does nothing to {entity.text}"
                    hint = f"use an action of the {own} domain"
                    yield Problem(entity.node, message, hint, subject=entity.text)
