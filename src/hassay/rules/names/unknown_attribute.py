"""An attribute that the entity never has, or that Home Assistant has removed.

It reads as none, so a trigger on it never fires and a default always takes its place. An
integration may add attributes of its own, and a device drops some while it is off. So only these
are reported: one that the release removed; a slip for one that the entity has; the name of an
action's field, such as `brightness_pct`; and any unknown one of a helper or a template entity.

Faulty:

```yaml
triggers:
  - trigger: numeric_state
    entity_id: climate.lounge
    attribute: current_temprature
    below: 16
```

Cured:

```yaml
triggers:
  - trigger: numeric_state
    entity_id: climate.lounge
    attribute: current_temperature
    below: 16
```
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hassay.base.wording import nearest, slip_of, some
from hassay.ha.domains import ENTITY_DOMAINS, domain_of, names
from hassay.logic.parts import Watching
from hassay.rules import Problem, Project, rule
from hassay.rules.analysis.entities import Entities
from hassay.rules.analysis.running import each_template, entities_in
from hassay.rules.analysis.sites import Site

# Fields of the state object, which are not among its attributes.
_OF_THE_STATE = names("last_changed last_reported last_updated state")
# What an action calls a thing, and what the entity does.
_FIELDS = {
    ("climate", "hvac_mode"): "",
    ("cover", "position"): "current_position",
    ("cover", "tilt_position"): "current_tilt_position",
    ("light", "brightness_pct"): "brightness",
    ("light", "kelvin"): "color_temp_kelvin",
    ("valve", "position"): "current_position",
}
_REMOVED_LONG_AGO = {("weather", "forecast"): "2024.4", ("fan", "speed"): "2022.4"}

Verdict = tuple[str, str, str]  # the message, the hint, and the attribute that was likely meant


@rule("unknown-attribute", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    yield from _in_templates(project)
    for routine in project.routines:
        for part in routine.find(Watching):
            node, watched = part.option("attribute"), (name.text for name in part.target.entities)
            if not node.is_template and (
                verdict := _of_all(entities_in(project), watched, node.text)
            ):
                yield Problem(node, *verdict[:2], subject=node.text, cause=verdict[0])


@each_template
def _in_templates(site: Site) -> Iterator[Problem]:
    reads = [read for read in site.template.reads if read.kind == "attribute" and read.attribute]
    each = defaultdict(list)
    for read in reads:
        each[read.expression, read.attribute].append(read.name)
    for (expression, name), entity_ids in each.items():
        verdict = _of_all(site.entities, entity_ids, name) if expression.is_reached else None
        # One who reads both names is serving old and new releases, or several makes.
        if verdict and not any(read.attribute == verdict[2] for read in reads):
            yield replace(site.problem(name, *verdict[:2]), cause=verdict[0])


def _of_all(entities: Entities, entity_ids: Iterable[str], name: str) -> Verdict | None:
    """Where one name serves several entities, it is enough that one may have it."""
    verdicts = [_verdict(entities, entity_id, name) for entity_id in entity_ids]
    return verdicts[0] if name and verdicts and all(verdicts) else None


def _verdict(entities: Entities, entity_id: str, name: str) -> Verdict | None:
    domain, known = domain_of(entity_id), entities[entity_id]
    has = {*entities.standard(domain), *known.attributes}
    if name in has or name in entities.customized or domain not in ENTITY_DOMAINS:
        return None
    month = entities.facts.removed_attributes(domain).get(name)
    if month := month or _REMOVED_LONG_AGO.get((domain, name)):
        meant = nearest(name.replace("mireds", "color_temp"), has, cutoff=0.72) or ""
        hint = f"use {meant}" if meant else "see that release's notes for what took its place"
        return f"Home Assistant {month} removed the attribute {name} of a {domain}", hint, meant
    message = f"{entity_id} has no attribute {name}"
    is_closed = entities.is_closed(entity_id) and entities.facts.rules_out(name, has)
    # With no snapshot, a short word that is near a standard one may be an integration's own.
    is_telling = bool(known.attributes) or is_closed or len(name) > 6
    slip = slip_of(name, has) or slip_of(name.replace(" ", "_"), has)
    if slip and is_telling:
        return message, f"did you mean {slip}?", slip
    is_sensor = domain in ("binary_sensor", "device_tracker", "sensor")
    if name in _OF_THE_STATE and (is_closed or known.is_seen or not is_sensor):
        return message, f"it is a field of the state itself: states.{entity_id}.{name}", ""
    if (domain, name) in _FIELDS and (known.is_seen or domain == "light"):
        meant = _FIELDS[domain, name]
        return message, f"use {meant}" if meant else "that is the entity's state", meant
    meant = nearest(name, has, cutoff=0.6 if is_closed else 0.75) or ""
    if is_closed or (known.is_seen and meant):
        own = sorted(known.attributes or has)
        return message, f"did you mean {meant}?" if meant else f"it has {some(own, 8)}", meant
    return None
