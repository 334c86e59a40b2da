"""The part of each version that a change involves, with the same surroundings for both."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from hassay.client.engines import Engines
from hassay.diff.changes.subjects import Changes, Subject
from hassay.diff.changes.version import Version
from hassay.ha.domains import ENTITY_ID, domain_of
from hassay.logic.routines import Routine
from hassay.logic.templates.analysis import ids_in
from hassay.project.project import Project
from hassay.trials.excerpt import excerpt, leave_out_the_sun


@contextmanager
def excerpts(changes: Changes, subjects: list[Subject]) -> Iterator[list[Engines]]:
    """The base's and the head's."""
    involved = {r for one in subjects for r in (*one.routines.values(), *changes.followers(one))}
    involved |= {changes.counterparts[r] for r in involved if r in changes.counterparts}
    entities = [
        name for one in subjects if one.entity for name in changes.computed_from(one.entity)
    ]
    with ExitStack() as stack:
        parts = [
            stack.enter_context(version.engines.beside(_excerpt(version, involved, entities)))
            for version in changes.versions
        ]
        for version, part in zip(changes.versions, parts, strict=True):
            _keep_those_not_named(version, part)
            _add_templated_actions(version, part)
        _share_stand_ins(*parts)
        leave_out_the_sun(parts)
        yield parts


def _excerpt(version: Version, involved: set[Routine], entities: list[str]) -> Project:
    own = [routine for routine in version.project.routines if routine in involved]
    return excerpt(version.wiring, version.wiring.with_their_scripts(own), entities)


def _keep_those_not_named(version: Version, part: Engines) -> None:
    """With no snapshot, an excerpt has only the devices that it names itself."""
    templates = (node for node in part.project.configuration.root.walk() if node.is_template)
    reads = {tuple(read) for node in templates for read in version.wiring.analyse(node)["reads"]}
    examples = {n for r in part.project.routines for n in version.wiring.named_in(r.body["fields"])}
    part.world["stand_ins"] |= {
        name: stand_in
        for name, stand_in in version.wiring.stand_ins.items()
        if (name in examples or reads & {("domain", domain_of(name)), ("everything", "")})
        and name not in part.world["computed"]
    }


def _add_templated_actions(version: Version, part: Engines) -> None:
    """Where no snapshot lists the actions, one that a template can choose is taken to exist."""
    if version.knows_actions:
        return
    if chosen := [call.scope.value_of(call.action) for call in part.project.calls if not call.name]:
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
