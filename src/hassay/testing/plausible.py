"""Refuses a step that Home Assistant would take in silence, leaving the test to check nothing."""

from collections.abc import Mapping
from typing import Any

from hassay.base.wording import did_you_mean
from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.ha.domains import ANY_ENTITYS_STATES, ENTITY_ID, domain_of
from hassay.ha.facts import facts_for
from hassay.logic.literals import PLACES
from hassay.testing.expectations import Unmet
from hassay.testing.model import WrittenState


def require_possible(states: Mapping[str, WrittenState], version: str | None) -> None:
    facts = facts_for(version)
    for entity_id, wanted in states.items():
        domain = domain_of(entity_id)
        if wanted.state is None or not (possible := facts.states(domain)):
            continue
        # A custom integration may still give a state that Home Assistant has dropped.
        allowed = {*possible, *ANY_ENTITYS_STATES, *facts.removed_states(domain)}
        if facts.rules_out(wanted.state, allowed):
            choices = ", ".join(sorted(possible))
            raise Unmet(f'{entity_id} is never "{wanted.state}"; its states are {choices}')


def require_target(engines: Engines, home: Home, target: Mapping[str, Any]) -> None:
    home.require([name.lower() for name in _listed(target.get("entity_id")) if _is_id(name)])
    for kind in PLACES:
        known = engines.project.inventory.places(kind)
        for name in _listed(target.get(f"{kind}_id")):
            if known is not None and name not in known:
                raise Unmet(
                    "; ".join(filter(None, (f"unknown {kind} {name}", did_you_mean(name, known))))
                )


def _is_id(name: str) -> bool:
    return bool(ENTITY_ID.fullmatch(name.lower()))


def _listed(value: Any) -> list[str]:
    items = value if isinstance(value, list) else str(value or "").split(",")
    return [name for item in items if (name := str(item).strip())]
