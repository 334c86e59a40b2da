"""A state or an attribute's value that the entity cannot have.

States are exact and case-sensitive, and differ from what the UI shows: a door sensor is `on`,
not `Open`. The trigger never fires, or the comparison is never true. What is possible comes from
the release, from options and modes in the configuration or the snapshot, and from the branches of
a template sensor. Where one value serves several entities, one match is enough.

Faulty:

```yaml
triggers:
  - {trigger: state, entity_id: climate.lounge, attribute: hvac_action, to: heat}
```

Cured:

```yaml
triggers:
  - {trigger: state, entity_id: climate.lounge, attribute: hvac_action, to: heating}
```
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hassay.base.wording import some
from hassay.ha.domains import domain_of, names
from hassay.logic.literals import as_number
from hassay.rules import Problem, Project, rule
from hassay.rules.analysis.sites import Owner
from hassay.rules.model import Reading, Routine, StateCondition, StateTrigger
from hassay.rules.values.comparisons import comparisons, readings_of
from hassay.rules.values.instead import advice, name_of
from hassay.rules.values.possible import Possible, possible_in
from hassay.rules.values.running import against_the_home
from hassay.source.nodes import Kind, Node

_SET_LOOSELY = names("button counter event input_button input_number number scene sensor zone")
_SET_BY_SCENES = ("fan_mode", "preset_mode", "swing_mode")


class _Use(NamedTuple):
    readings: list[Reading]
    words: list[str]  # a list in a template often holds spare spellings, so one match is enough
    node: Node
    is_exact: bool = True  # if not, its letter case or a number's spelling may differ


@rule("impossible-state", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    yield from _judged(possible_in(project), _written_out(project))
    yield from _in_templates(project)


@against_the_home
def _in_templates(possible: Possible, owner: Owner) -> Iterator[Problem]:
    uses = (
        _Use(readings, words, site.node, is_exact)
        for site in owner.sites
        for subject, words in comparisons(site.template)
        for readings, is_exact in [readings_of(subject)]
    )
    return _judged(possible, uses)


def _judged(possible: Possible, uses: Iterable[_Use]) -> Iterator[Problem]:
    for readings, words, node, is_exact in uses:
        found = [(word, possible.instead_of(one, word)) for one in readings for word in words]
        insteads = [instead for _, instead in found if instead]
        if not insteads or len(insteads) < len(found) or node.secret:
            continue
        folded = {one.lower() for instead in insteads for one in instead.words}
        is_other = folded and folded.isdisjoint(word.lower() for word in words)
        if is_exact or (is_other and all(as_number(word) is None for word in words)):
            named = [name_of(one._replace(entity=possible.resolve(one.entity))) for one in readings]
            quoted = " or ".join(f'"{word}"' for word in words[:3])
            message = f"{some(named, 2)} is never {quoted}"
            yield Problem(node, message, advice(words[0], insteads), subject=words[0])


def _written_out(project: Project) -> Iterator[_Use]:
    calls = project.calls
    # An option that a call is given is invalid-value's.
    given = {node for call in calls for node in call.data.children() if not node.is_template}
    parts = (part for routine in project.routines for part in routine.walk())
    watching = (part for part in parts if isinstance(part, StateTrigger | StateCondition))
    tested = {one.node for part in watching for one in part.expected}
    tested.update(node for dashboard in project.dashboards for node in dashboard.walk())
    for use in project.references.states:
        if use.node not in given and not (use.node.is_template and use.state == use.node.text):
            readings = [Reading(entity) for entity in use.entities]
            is_set = use.node not in tested and not use.node.is_template  # as by a scene
            if not is_set or all(domain_of(one) not in _SET_LOOSELY for one in use.entities):
                yield _Use(readings, [use.state], use.node)
    for routine in project.routines:
        yield from _of_attributes(routine)
    for definition in project.inventory.definitions:
        for entity, wanted in definition.node["entities"].items():
            for name, node in wanted.items() if definition.domain == "scene" else ():
                if name in _SET_BY_SCENES and _is_a_word(node):
                    yield _Use([Reading(str(entity), name)], [node.text], node)


def _of_attributes(routine: Routine) -> Iterator[_Use]:
    for part in routine.walk():
        if isinstance(part, StateTrigger | StateCondition) and part.attribute:
            readings = [Reading(name.text, part.attribute) for name in part.target.entities]
            words = (one.node for one in part.expected if _is_a_word(one.node))
            yield from (_Use(readings, [node.text], node) for node in words)


def _is_a_word(node: Node) -> bool:
    return bool(node.text) and node.kind is Kind.WRITTEN and not node.is_template
