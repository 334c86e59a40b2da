"""What differs between what the two versions did in one trial."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from hassay.diff.calls import Group, Pair, SideCall, canonical, essence, grouped
from hassay.diff.ledger import Ledger
from hassay.diff.search.stage import Seen
from hassay.ha.domains import names
from hassay.logic.routines import Routine

_AT_ONCE = 0.46  # seconds; Home Assistant spreads its time triggers over 0.45
_LOOKS = names("friendly_name icon entity_picture id editable last_triggered")


class StateDifference(NamedTuple):
    entity: str
    attribute: str  # empty for the state
    old: Any  # as a state, None where there is no such entity
    new: Any
    time: datetime
    steps: int  # of the trial, that had been taken


@dataclass
class Divergence:
    """What one automation, script or entity did differently."""

    owner: Routine | str | None
    group: Group = field(default_factory=lambda: Group(None))
    states: list[StateDifference] = field(default_factory=list)
    shared: Counter[Hashable] = field(default_factory=Counter)  # calls that both made, by target
    calls: list[SideCall] = field(default_factory=list)  # all that either made

    @property
    def marks(self) -> frozenset[Hashable]:
        """The same for situations that show the same thing, whatever the amounts."""
        group = self.group
        return frozenset(
            (
                *((made.side, made.target) for made in (*group.gone, *group.new)),
                *((old.target, new.timestamp > old.timestamp) for old, new in group.moved),
                *((a.target, b.target, *changed_keys((a, b))) for a, b in group.altered),
                *((one.entity, one.attribute, *map(_sort_of, one[2:4])) for one in self.states),
            )
        )

    @property
    def kind(self) -> Hashable:
        return self.owner, self.marks

    @property
    def targets(self) -> set[Hashable]:
        return {*(made.target for made in self.group.calls), *(one[:2] for one in self.states)}


def calls_that_differ(
    old: list[SideCall], new: list[SideCall], counterparts: Mapping[Routine, Routine]
) -> list[Divergence]:
    """Entity by entity, so that it does not matter how targets are shared out among calls."""
    ledger: Ledger[SideCall] = Ledger(_AT_ONCE)
    shared: Counter[Hashable] = Counter()
    for made in (*old, *new):
        data = canonical(essence(made.call["data"]))
        for entity_ids in [[name] for name in made.call["entity_id"]] or [[]]:
            one = replace(made, call=made.call | {"entity_id": entity_ids})
            key = one.target, data
            shared[one.target] += bool(ledger.add(made.side == "head", key, one.timestamp, one))
    groups = grouped(ledger.left(False), ledger.left(True), float("inf"), counterparts)
    return [
        Divergence(g.routine, _regrouped(g, counterparts), shared=shared, calls=[*old, *new])
        for g in groups
    ]


def _regrouped(group: Group, counterparts: Mapping[Routine, Routine]) -> Group:
    """In so short a run, calls that are alike in all but their time are the same calls, moved."""
    alike: dict[Hashable, tuple[list[SideCall], list[SideCall]]] = defaultdict(lambda: ([], []))
    for made in group.calls:
        alike[made.target, canonical(essence(made.call["data"]))][made.side == "head"].append(made)
    moved: list[Pair] = []
    gone: list[SideCall] = []
    new: list[SideCall] = []
    for before, after in alike.values():
        if len(before) == len(after):
            moved += zip(before, after, strict=True)
        else:
            gone, new = gone + before, new + after
    rest = next(iter(grouped(gone, new, float("inf"), counterparts)), Group(group.routine))
    # Under a second apart, which `grouped` takes for at once.
    same = [p for p in rest.altered if p[0].target == p[1].target and not changed_keys(p)]
    altered = [pair for pair in rest.altered if pair not in same]
    return replace(rest, moved=[*moved, *rest.moved, *same], altered=altered)


def states_that_differ(old: Seen, new: Seen, name: str, attributes: bool) -> list[StateDifference]:
    """At the first moment at which any does. A state that differs speaks for its attributes."""
    found: list[StateDifference] = []
    for steps, ((time, before), (_, after)) in enumerate(
        zip(old.samples, new.samples, strict=True)
    ):
        pairs = _readings(before.get(name), after.get(name), attributes)
        differing = [
            StateDifference(name, key, a, b, time, steps)
            for key, a, b in pairs
            if canonical(essence(a, key)) != canonical(essence(b, key))
        ]
        if differing and not differing[0].attribute:
            return differing[:1]
        found = found or differing
    return found


def changed_keys(pair: Pair) -> list[str]:
    old, new = (essence(made.call["data"]) for made in pair)
    return [key for key in old | new if canonical(old.get(key)) != canonical(new.get(key))]


def _readings(old: Any, new: Any, attributes: bool) -> Iterator[tuple[str, Any, Any]]:
    yield "", old and old["state"], new and new["state"]
    if old and new and attributes:
        for key in old["attributes"] | new["attributes"]:
            if key not in _LOOKS:
                yield key, old["attributes"].get(key), new["attributes"].get(key)


def _sort_of(value: Any) -> Hashable:
    """A word is a case of its own. Numbers and sentences are not."""
    return value if isinstance(value, str) and re.fullmatch(r"[^\W\d]+", value) else None
