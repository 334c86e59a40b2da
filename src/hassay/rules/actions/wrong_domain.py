"""An action aimed at an entity of another domain.

`light.turn_on` on a switch does nothing, and Home Assistant logs only a warning. Use the
entity's own action. `homeassistant.turn_on` serves every domain that has a `turn_on`, which locks
and covers do not. `tts.speak` is aimed at the voice, and takes the speaker in its data.

Faulty:

```yaml
actions:
  - {action: homeassistant.turn_off, target: {entity_id: cover.garage}}
```

Cured:

```yaml
actions:
  - {action: cover.close_cover, target: {entity_id: cover.garage}}
```
"""

from collections.abc import Iterator

from hassay.ha.domains import ENTITY_DOMAINS, ENTITY_ID, REPORTING, domain_of
from hassay.ha.facts import Facts, facts_for
from hassay.logic.literals import Name, entity_ids
from hassay.rules import Problem, Project, rule
from hassay.rules.model import Call
from hassay.rules.values.branches import branches, tested_before

_FOR_ANY_DOMAIN = ("homeassistant.turn_on", "homeassistant.turn_off", "homeassistant.toggle")


@rule("wrong-domain", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    facts, inventory = facts_for(project.ha_version), project.inventory
    for call in project.calls:
        for entity, hint in (*_in_target(facts, call), *_in_data(facts, call)):
            is_plausible = not inventory.knows_entities and domain_of(entity.text) in ENTITY_DOMAINS
            if not entity.node.secret and (is_plausible or inventory.exists(entity.text)):
                message = f"{call.name} does nothing to {entity.text}"
                yield Problem(entity.node, message, hint, subject=entity.text)


def _in_target(facts: Facts, call: Call) -> Iterator[tuple[Name, str]]:
    domain, _, verb = call.name.partition(".")
    described = facts.action(call.name)
    is_narrow = bool(described and described.target)  # the likes of `group.set` take any entity
    chosen = (
        Name(name, node)
        for node in call.targets()
        for name in (branches(call.scope, node, tested_before(call)) if node.is_template else ())
        if isinstance(name, str) and ENTITY_ID.fullmatch(name)
    )
    for entity in (*call.target.entities, *chosen) if described else ():
        own = domain_of(entity.text)
        if call.name in _FOR_ANY_DOMAIN:
            is_wrong = own in ENTITY_DOMAINS and not facts.action(f"{own}.{verb}")
        else:
            is_wrong = domain in ENTITY_DOMAINS and is_narrow and own != domain
        if is_wrong and own != "group" and call.name == "tts.speak":
            yield entity, "aim it at a tts entity, and give the speaker as `media_player_entity_id`"
        elif is_wrong and own in REPORTING:
            yield entity, f"a {own} only reports, and takes no commands"
        elif is_wrong and own != "group":
            yield entity, f"use an action of the {own} domain"


def _in_data(facts: Facts, call: Call) -> Iterator[tuple[Name, str]]:
    described = facts.action(call.name) if domain_of(call.name) in ENTITY_DOMAINS else None
    for key, field in described.fields.items() if described else ():
        selector = field.selector
        wanted = selector.options.get("domain") if selector and selector.kind == "entity" else None
        for node in call.data[key].as_list() if isinstance(wanted, str) else ():
            others = (name for name in entity_ids(node) if domain_of(name) not in (wanted, "group"))
            yield from ((Name(name, node), f"`{key}` takes a {wanted}") for name in others)
