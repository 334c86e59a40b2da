"""An attribute that is searched or worked on, though it is none while the device is off or away.

`'x' in none` raises, and so does ordering none or adding to it. A light has no brightness while it
is off, and a player no title while it is idle. It is left alone wherever anything on the way
looks at the same entity.

Faulty:

```yaml
conditions: >
  {{ is_state('lock.front_door', 'unlocked') and 'temp' in state_attr('light.hall', 'color_mode') }}
```

Cured:

```yaml
conditions: >
  {{ is_state('lock.front_door', 'unlocked')
     and 'temp' in (state_attr('light.hall', 'color_mode') or '') }}
```
"""

from collections.abc import Iterator

from hassay.ha.domains import PLATFORMS, domain_of
from hassay.logic.templates import Expression, Reading, Type
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import (
    ARITHMETIC,
    ORDERINGS,
    attribute_read,
    behind,
    types_of,
)
from hassay.rules.analysis.outage import Outage, availability_of
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site

_DROP_THEM_WHEN_OFF = ("light", "media_player")


@rule("absent-attribute", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    reported = set()
    for use in site.expressions:
        is_search = use.kind in ("in", "not in", "method") or use.callee in ("count", "length")
        if not is_search and use.kind not in (*ORDERINGS, *ARITHMETIC):
            continue
        for operand in (
            use.operands[1:] if "in" in use.kind else use.operands[: 1 if is_search else 2]
        ):
            _, read = behind(site, operand)
            readings = attribute_read(read) if read.callee == "state_attr" else []
            if len(readings) != 1 or not _goes_missing(site, use, readings[0], is_search):
                continue
            entity, name = readings[0]
            if not is_search and any(types_of(site, one) == {Type.TEXT} for one in use.operands):
                continue  # text is joined, or mismatched-types reports it
            if readings[0] not in reported and not _is_seen_to(site, use, entity):
                reported.add(readings[0])
                message = f"{site.quote(use)} raises while {entity} has no {name}"
                fallback = "''" if is_search else "0"
                hint = f"test the entity first, or write `(state_attr(...) or {fallback})`"
                yield site.problem(use, message, hint)


def _goes_missing(site: Site, use: Expression, reading: Reading, is_search: bool) -> bool:
    domain = domain_of(reading.entity)
    standard = site.entities.standard(domain).get(reading.attribute)
    if not standard:  # only a rare state of things gets this far, so no run is likely to show it
        is_own = reading.attribute == "entity_id" or reading.entity in site.entities.entries
        return (
            use.kind in ("in", "not in") and bool(use.guards) and domain in PLATFORMS and not is_own
        )
    if standard.is_capability or reading.attribute in site.entities.standard(""):
        return False
    if is_search:
        return domain in PLATFORMS - {"scene"}
    # A step that turns the volume up is meant for while the player is on.
    return domain in _DROP_THEM_WHEN_OFF and (site.use != "value" or site.entry is not None)


def _is_seen_to(site: Site, use: Expression, entity: str) -> bool:
    outage = Outage(entity, "unavailable")
    if outage.may_stop(site, use) or availability_of(site):
        return True
    # A trigger on it, or a command to it, may well mean that it is on.
    parts = (part for part in site.routine.walk() if part is not site.part) if site.routine else ()
    earlier = (p for p in parts if not site.part or p.node.location < site.part.node.location)
    return any(
        entity in (name.text for name in part.target.entities)
        or any(read.name == entity for t in part.templates.values() for read in t.reads)
        for part in earlier
        if part.role == "trigger" or part.is_eventful
    )
