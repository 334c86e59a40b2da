"""Keeps what came of a rehearsal for as long as all that it rested on stays the same.

Each batch starts from its own copy of the home at rest, where no other automation listens. So it
rests on its own text, on the definitions that are no automation or script, and on the entities,
scripts and actions that it or its director came upon. Of these only digests are stored.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypedDict

from hassay.base.cache import Results, digest
from hassay.check.rehearsal.director import Record
from hassay.check.rehearsal.inputs import Inputs
from hassay.check.rehearsal.sightings import Notation
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.protocol.rehearsal import WHOLE_HOME

Batch = list[Routine | str]  # routines, and computed entities
_IN_A_BATCH = 6  # on average, at most. A copy of the home costs about as much as one of them.
_Place = tuple[str, int]  # a routine's digest, and a position among its parts


class _Kept(TypedDict):
    present: list[str]  # a digest of each name that it rested on, with what that stood for
    absent: list[str]  # and of each that stood for nothing
    reached: list[_Place]
    assumed: list[_Place]
    fired: list[_Place]
    entities: list[int]  # by their positions in the batch
    faults: list[dict[str, Any]]


def in_batches(subjects: Batch) -> list[Batch]:
    """By their names alone, so that an edit to one leaves the other batches as they were."""
    number = 1 << (len(subjects) // _IN_A_BATCH).bit_length()
    batches: dict[int, Batch] = {}
    for subject in subjects:
        name = subject if isinstance(subject, str) else subject.id
        batches.setdefault(int(digest(name), 16) % number, []).append(subject)
    return list(batches.values())


class Earlier:
    def __init__(self, inputs: Inputs, at_rest: Mapping[str, Any]) -> None:
        """`at_rest` is whatever is known of each entity and action before any take."""
        self._inputs, project = inputs, inputs.wiring.project
        self._results = Results(f"rehearsed-{project.ha_version}", project.cache_key)
        self._before, self._now = self._results.read(), dict[str, _Kept]()
        self._name = cache(lambda name: digest(inputs.shared, name)[:16])
        meanings = {name: digest(repr(known)) for name, known in at_rest.items()}
        meanings[WHOLE_HOME] = digest(repr(sorted(meanings.items())))
        for name, script in inputs.scripts.items():
            meanings[name] = digest(meanings.get(name, ""), inputs.digests[script])
        self._meanings = {n: digest(inputs.shared, n, m)[:16] for n, m in meanings.items()}
        self._present, self._names = set(self._meanings.values()), set(map(self._name, meanings))
        self._parts = {key: list(routine.walk()) for routine, key in inputs.digests.items()}
        routines = {key: routine for routine, key in inputs.digests.items()}
        self._holders: dict[str, Routine | str] = {self._name(n): n for n in inputs.wiring.defined}
        self._holders |= routines
        nodes_of = cache(lambda key: inputs.nodes_of(self._holders[key]))
        self._notation = Notation(routines, nodes_of, inputs.engines.node)
        self._places = {p: (k, at) for k, ps in self._parts.items() for at, p in enumerate(ps)}

    def recall(self, batch: Batch) -> Record | None:
        key = self._key(batch)
        try:
            kept = self._before[key]
            if not (self._present >= {*kept["present"]} and self._names.isdisjoint(kept["absent"])):
                return None
            reached, assumed, fired = (
                {self._parts[routine][at] for routine, at in kept[name]}
                for name in ("reached", "assumed", "fired")
            )
            tried = {str(batch[at]) for at in kept["entities"]}
            faults = list(map(self._notation.read, kept["faults"]))
        except (LookupError, TypeError, ValueError):  # there is none, or it is damaged
            return None
        self._now[key] = kept
        return Record(reached, assumed, fired, tried, faults)

    def keep(self, batch: Batch, record: Record, met: set[str]) -> None:
        holders = list(map(self._key_of, batch))
        faults = [self._notation.written(sighting, holders) for sighting in record.faults]
        if None in faults or record.is_unloaded:
            return
        names = self._inputs.behind(batch, met)
        self._now[self._key(batch)] = _Kept(
            present=sorted(self._meanings[name] for name in names if name in self._meanings),
            absent=sorted(self._name(name) for name in names if name not in self._meanings),
            reached=self._placed(record.reached),
            assumed=self._placed(record.assumed),
            fired=self._placed(record.fired),
            entities=[at for at, subject in enumerate(batch) if subject in record.entities],
            faults=list(filter(None, faults)),
        )

    def save(self) -> None:
        """Only what this run used, so that it never grows beyond the home."""
        public = {key: kept for key, kept in self._now.items() if self._is_still_public(kept)}
        if public != self._before:
            self._results.write(public)

    def _is_still_public(self, kept: _Kept) -> bool:
        """A later take may have shown that a word comes from a secret."""
        try:
            return all(map(self._notation.read, kept["faults"]))
        except ValueError:
            return False

    def _key(self, batch: Batch) -> str:
        return digest(*map(self._key_of, batch))

    def _key_of(self, subject: Routine | str) -> str:
        return self._name(subject) if isinstance(subject, str) else self._inputs.digests[subject]

    def _placed(self, parts: Iterable[Part]) -> list[_Place]:
        return sorted(self._places[part] for part in parts)
