"""A state or option that the entity cannot have.

States are exact and case-sensitive, and differ from what the UI shows: a door sensor is `on`,
not `Open`. The trigger never fires, or the comparison is never true. Options come from the
configuration or the snapshot. Where one value serves several entities, one match is enough.
"""

from collections.abc import Iterator

from hassay.base.wording import did_you_mean, some
from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of
from hassay.ha.facts import Facts, facts_for
from hassay.logic.references import entity_ids
from hassay.rules import Problem, Project, rule

_PRESENCE_WORDS = ("home", "away", "not home", "not_home")


@rule("impossible-state", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    facts = facts_for(project.ha_version)
    changing = _options_set_at_run_time(project)
    for use in project.references.states:
        entities = [project.inventory.by_registry_id.get(name, name) for name in use.entities]
        if use.state in ANY_ENTITYS_STATES or changing.intersection(entities) or use.node.secret:
            continue
        each = [_possible(project, facts, entity_id, use.state) for entity_id in entities]
        possible = sorted({state for states in each for state in states or ()})
        if all(each) and use.state not in possible:
            yield Problem(
                use.node,
                f'{some(entities, 2)} is never "{use.state}"',
                did_you_mean(use.state, possible) or f"use one of {some(possible, 12)}",
                subject=use.state,
            )


def _possible(project: Project, facts: Facts, entity_id: str, state: str) -> frozenset[str] | None:
    """Every state that the entity can have, or None where that is not known."""
    domain, inventory = domain_of(entity_id), project.inventory
    attributes = inventory.attributes(entity_id)
    if definition := inventory.defined.get(entity_id):
        options = definition.node.first("options", "tariffs")
        if domain == "input_select" or (domain == "select" and options.is_list):
            return frozenset(str(option.value) for option in options.as_list())
    elif domain in ("input_select", "select", "sensor", "climate"):
        listed = attributes.get("hvac_modes" if domain == "climate" else "options")
        if isinstance(listed, list):
            return frozenset(map(str, listed))
    elif domain == "water_heater" and isinstance(modes := attributes.get("operation_list"), list):
        return facts.usual_states(domain).union(map(str, modes))
    if domain in ("person", "device_tracker") and state.lower() in _PRESENCE_WORDS:
        # Any other text may be a zone or a room. These are the UI's words for the two fixed ones.
        is_a_zone = state != "Home" and inventory.exists(f"zone.{state.lower()}")
        return None if is_a_zone else facts.usual_states(domain)
    fixed = facts.states(domain)
    if fixed is None or not (state in fixed or facts.rules_out(state, fixed)):
        return None
    # Home Assistant does not enforce its lists, so an integration can go beyond them, and a
    # custom one can keep a state that was removed.
    entry, live = inventory.registry.get(entity_id), inventory.states.get(entity_id)
    if entry and facts.is_built_in(entry["platform"]) and state in facts.removed_states(domain):
        return fixed
    is_seen = live is not None and live["state"] == state
    return fixed | {state} if is_seen or state in facts.removed_states(domain) else fixed


def _options_set_at_run_time(project: Project) -> set[str]:
    return {
        entity_id
        for routine in project.routines
        for part in routine.walk()
        if part.action.text == "input_select.set_options"
        for target in part.targets()
        for entity_id in entity_ids(target)
    }
