"""A command that the device does not support, by the features in the snapshot.

Home Assistant raises, and the run ends there. Nothing is said with `continue_on_error`, or behind a
condition that looks at `supported_features`; nor of media players and groups, whose features
change as they run.

Faulty:

```yaml
actions:
  - {action: cover.set_cover_position, target: {entity_id: cover.garage}, data: {position: 100}}
```

Cured:

```yaml
actions:
  - {action: cover.open_cover, target: {entity_id: cover.garage}}
```
"""

from collections.abc import Iterator

from hassay.base.wording import some
from hassay.ha.domains import ENTITY_DOMAINS, domain_of
from hassay.ha.facts import facts_for
from hassay.rules import Problem, Project, rule
from hassay.rules.actions.guarding import allows_for_refusal


@rule("unsupported-feature", tier=3)
def check(project: Project) -> Iterator[Problem]:
    facts = facts_for(project.ha_version)
    for call in project.calls:
        domain = domain_of(call.name)
        is_judged = project.snapshot and domain in ENTITY_DOMAINS and domain != "media_player"
        described = facts.action(call.name) if is_judged else None
        filters = (described and described.target) or ()
        ways = [way for one in filters for way in one.features or [frozenset()]]
        bits = facts.features(domain) if ways and all(ways) else {}
        for name in call.target.entities if bits else ():
            entity = project.inventory.by_registry_id.get(name.text, name.text)
            has = _features(project, entity) if domain_of(entity) == domain else None
            if has is None:
                continue
            lacking = {feature for feature, bit in bits.items() if not has & bit}
            if all(way & lacking for way in ways) and not allows_for_refusal(call):
                # Some thermostats offer a temperature only in the modes that have one.
                is_by_mode = call.name == "climate.set_temperature"
                able = [feature.lower() for feature in bits if feature not in lacking]
                yield Problem(
                    name.node,
                    f"{entity} does not support {call.name}",
                    f"it supports only: {some(able, 8)}" if able else "use another action",
                    severity="warning" if is_by_mode else None,
                    subject=entity,
                )


def _features(project: Project, entity: str) -> int | None:
    state = project.inventory.states.get(entity)
    if state is None or entity in project.inventory.defined:
        return None
    attributes = state.get("attributes", {})
    is_away = state["state"] == "unavailable"
    features = attributes.get("supported_features")
    is_known = isinstance(features, int) and not is_away and "entity_id" not in attributes
    return features if is_known else None
