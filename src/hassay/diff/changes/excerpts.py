"""The part of each version that a change involves, with the same surroundings for both."""

from hassay.client.engines import Engines
from hassay.diff.changes.subjects import Changes
from hassay.diff.changes.version import Version
from hassay.ha.domains import ENTITY_ID, domain_of
from hassay.logic.routines import Routine
from hassay.logic.steps import Call
from hassay.logic.templates.analysis import ids_in
from hassay.project.project import Project
from hassay.trials.excerpt import excerpt


def excerpts(changes: Changes, involved: set[Routine], entities: list[str]) -> list[Engines]:
    """The base's and the head's. The caller closes them."""
    parts = [v.engines.beside(_excerpt(v, involved, entities)) for v in changes.versions]
    for version, part in zip(changes.versions, parts, strict=True):
        _keep_those_looped_over(version, part)
        _add_templated_actions(version, part)
    _share_stand_ins(*parts)
    return parts


def _excerpt(version: Version, involved: set[Routine], entities: list[str]) -> Project:
    own = [routine for routine in version.project.routines if routine in involved]
    called = [*own, *(s for routine in own for s in version.wiring.scripts_called_by(routine))]
    calls = (call for routine in called for call in routine.find(Call))
    if any(not c.name or (c.name == "script.turn_on" and c.target.is_templated) for c in calls):
        own += [routine for routine in version.routines if routine.domain == "script"]
    return excerpt(version.wiring, own, entities)


def _keep_those_looped_over(version: Version, part: Engines) -> None:
    """With no snapshot, an excerpt has only the devices that it names itself."""
    templates = (node for node in part.project.configuration.root.walk() if node.is_template)
    reads = {tuple(read) for node in templates for read in version.wiring.analyse(node)["reads"]}
    part.world["stand_ins"] |= {
        name: stand_in
        for name, stand_in in version.wiring.stand_ins.items()
        if reads & {("domain", domain_of(name)), ("everything", "")}
        and name not in part.world["computed"]
    }


def _add_templated_actions(version: Version, part: Engines) -> None:
    """Where no snapshot lists the actions, one that a template can choose is taken to exist."""
    if version.knows_actions:
        return
    calls = (call for routine in part.project.routines for call in routine.find(Call))
    if chosen := [call.scope.value_of(call.action) for call in calls if not call.name]:
        texts = (n for node in part.project.configuration.root.walk() for n in ids_in(node.text))
        named = [name for name in texts if domain_of(name) == "notify"]
        named += [text for value in chosen for text in value.constants if isinstance(text, str)]
        actions = (n for n in named if ENTITY_ID.fullmatch(n) and domain_of(n) != "script")
        part.world["actions"] = sorted({*part.world["actions"], *actions})


def _share_stand_ins(base: Engines, head: Engines) -> None:
    """With no snapshot, what is named is taken to exist. Both must meet the same devices."""
    for own, other in ((base.world, head.world), (head.world, base.world)):
        taken = {*own["computed"], *own["stand_ins"]}
        own["stand_ins"] |= {n: s for n, s in other["stand_ins"].items() if n not in taken}
        own["stand_ins"] = dict(sorted(own["stand_ins"].items()))
