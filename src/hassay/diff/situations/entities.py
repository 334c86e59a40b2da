"""The situations for a computed entity."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

from hassay.diff.changes.forms import Scoped
from hassay.diff.changes.subjects import Changes, Subject
from hassay.diff.changes.version import Version
from hassay.diff.situations.aiming import Aim, draft, triggers_of
from hassay.diff.situations.choices import Choices
from hassay.diff.situations.dials import Dials
from hassay.diff.situations.plan import Plan
from hassay.diff.situations.variations import gambles, in_turn, moved, together, varied
from hassay.diff.situations.ways import ways
from hassay.ha.domains import domain_of, names
from hassay.trials.guesses import StateGuesser
from hassay.trials.stimuli import LONGEST

_LAGS = {"domain": 2, "everything": 61}  # seconds
_SWITCHED = ("turn_on", "turn_off")
# What can be asked of a computed entity, with no data.
_ACTIONS = {
    **dict.fromkeys(names("switch light fan"), _SWITCHED),
    "button": ("press",),
    "counter": ("increment", "decrement"),
    "cover": ("open_cover", "close_cover", "stop_cover"),
    "lock": ("lock", "unlock"),
    "scene": ("turn_on",),
    "timer": ("start",),
}


def entity_choices(
    changes: Changes, by_version: Mapping[Version, StateGuesser], name: str
) -> Choices:
    sides = [Dials(v, by_version[v]) for v in changes.versions if name in v.entities]
    for side in sides:
        side.add_entity(name)
        side.add_behind(changes.is_settable)
    return Choices(by_version[changes.head], sides)


def entity_plans(
    by_version: Mapping[Version, StateGuesser], subject: Subject, choices: Choices
) -> Iterator[Plan]:
    name, of_head = subject.entity, by_version[subject.versions[1]]
    versions = [version for version in subject.versions if name in version.entities]
    bases: list[Plan] = []
    for version in versions:
        guesses, holder = by_version[version], subject.routines.get(version)
        other: list[Scoped] = [
            t for v in versions if v is not version for t in v.entity_templates(name)
        ]
        aims = [Aim(way=way) for way in ways(version.entity_templates(name), other)]
        for start, aim in product(triggers_of(holder)[:4], [Aim(), *aims]):
            bases.append(draft(guesses, holder, start, aim)[1])
    # Home Assistant renders a template that loops over entities only so often.
    templates = (scope.template(n) for v in versions for scope, n in v.entity_templates(name))
    lags = {_LAGS.get(read.kind, 1) for template in templates for read in template.reads}
    watch = tuple(
        sorted({max(lags, default=1), *(min(length, LONGEST) + 1 for length in choices.lengths)})
    )
    bases = [replace(plan, watch=watch) for plan in bases]
    calls = [
        {"call": {"action": f"{domain_of(name)}.{verb}", "target": {"entity_id": name}}}
        for verb in _ACTIONS.get(domain_of(name), ()) * (len(versions) == 2)
    ]
    yield from (replace(bases[0], others=(call,)) for call in calls)
    yield from bases[: None if len(versions) == 2 else 1]
    if len(versions) == 2:
        streams = [varied(of_head, plan, choices) for plan in bases]
        streams += [together(of_head, bases[-1], choices)]
        yield from in_turn([in_turn(streams), moved(of_head, bases[0], choices)])
        yield from gambles(of_head, bases, choices)
