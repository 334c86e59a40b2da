"""One of the two versions of a home that a replay compares."""

from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal

from hassay.base.errors import CannotRun
from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.client.process import RequestRefused
from hassay.client.wiring import Wiring
from hassay.diff.calls import SideCall
from hassay.diff.problems import ENTITY_ERROR, kind_of
from hassay.ha.domains import REPORTING, SET_BY_PEOPLE, domain_of
from hassay.logic.routines import Routine
from hassay.protocol import Activity, StateUpdate
from hassay.protocol.history import LOCATION, FeedResult, Input
from hassay.replay.history import Change
from hassay.report.text import gist
from hassay.source.nodes import Node

_REMEMBER = ("generic_hygrostat", "generic_thermostat", "integration", "utility_meter")


class Side:
    home: Home

    def __init__(self, name: Literal["base", "head"], engines: Engines) -> None:
        self.name = name
        self.engines = engines
        self.project = engines.project
        self.wiring = Wiring(engines)
        self.counterparts: dict[Routine, Routine] = {}  # in the other version

    def reads(self) -> set[str] | None:
        """The entities that its text names, or None if it may read any."""
        wiring, routines = self.wiring, self.project.routines
        nodes = [routine.body for routine in routines]
        nodes += [d.node for name, d in wiring.defined.items() if name in wiring.computed]
        nodes += self.project.macros.values()
        # The engine sees each look-up by id or domain, but not these ways of reading every entity.
        for top in nodes:
            if wiring.reads(top, "everything") or "state_changed" in wiring.words_in(top):
                return None
        return {name for node in nodes for name in wiring.named_in(node)}

    def takes(self, entity_id: str) -> bool:
        """Whether the entity's recorded states are inputs, rather than computed afresh."""
        is_set = entity_id in self.wiring.computed and domain_of(entity_id) in SET_BY_PEOPLE
        return is_set or entity_id in self.wiring.stand_ins

    def needs(self, entity_id: str, read: set[str] | None) -> bool:
        is_idle = read is not None and domain_of(entity_id) in REPORTING and entity_id not in read
        return self.takes(entity_id) and not is_idle

    def open(
        self, stack: ExitStack, start: float, opening: list[Change], zones: dict[str, StateUpdate]
    ) -> None:
        self.unmatched: Counter[tuple[str, str, str]] = Counter()  # device, event type and why
        self.runs: Counter[Routine] = Counter()
        # By who raised it and what it says: where, and how often.
        self.errors: dict[tuple[str, str], tuple[Node, int]] = {}
        given = {c.entity_id: state for c in opening if (state := self._starting_state(c))}
        for name, zone in zones.items():
            held = given.setdefault(name, zone)
            held["attributes"] = held.get("attributes", {}) | zone["attributes"]
        engine, at = stack.enter_context(self.engines.take()), datetime.fromtimestamp(start, UTC)
        while True:
            try:
                self.home = stack.enter_context(engine.open(at.isoformat(), given))
                break
            except RequestRefused as refusal:
                # A helper of this version may be unable to hold the recorded value.
                if not given.pop(refusal.entity_id or "", None):
                    raise CannotRun(f"the {self.name} does not start: {refusal}") from None
        self.home.watch(for_history=True)

    def feed(
        self, inputs: list[Input], until: float
    ) -> tuple[FeedResult, list[SideCall], Activity]:
        home, routines = self.home, self.project.routines
        home.seconds_left = self.project.settings.test_timeout
        try:
            fed, activity = home.feed(inputs, until), home.activity()
        except RequestRefused as refusal:
            where = "" if refusal.node is None else f"{self.engines.node(refusal.node).location}: "
            raise CannotRun(f"{where}the {self.name} could not go on: {refusal}") from None
        made = [
            SideCall(
                self.name,
                timestamp(c["time"]),
                c,
                None if (n := c["routine"]) is None else routines[n],
            )
            for c in home.calls
        ]
        home.calls = []
        self.unmatched.update((p["device_id"], p["event_type"], p["why"]) for p in fed["unmatched"])
        return fed, made, activity

    def note(self, activity: Activity) -> None:
        routines = self.project.routines
        self.runs.update(routines[run["routine"]] for run in activity["runs"] if run["acted"])
        for error in self.home.errors:
            node = self.engines.node(error["node"] or self.engines.world["root"])
            routine = routines[error["routine"]] if "routine" in error else None
            who = f'{routine.domain} "{routine.name}"' if routine else "the home"
            self._count(who, gist(error["text"]), node)
        self.home.errors = []
        for line in activity["logged"]:
            match = ENTITY_ERROR.search(line)
            if match and (definition := self.wiring.defined.get(match[1] or match[2])):
                self._count(match[1] or match[2], gist(line), definition.heading)

    def _count(self, who: str, text: str, node: Node) -> None:
        known = next((key for key in self.errors if kind_of(key) == kind_of((who, text))), None)
        place, times = self.errors.get(known or (who, text), (node, 0))
        self.errors[known or (who, text)] = (place, times + 1)

    def _starting_state(self, change: Change) -> StateUpdate | None:
        name, wiring = change.entity_id, self.wiring
        if name in wiring.stand_ins:
            return StateUpdate(state=change.state[:255], attributes=change.attributes)
        if change.state in ("unknown", "unavailable") or name not in wiring.computed:
            return None
        if self.takes(name):
            position = {key: value for key, value in change.attributes.items() if key in LOCATION}
            return StateUpdate(state=change.state, attributes=position)
        return (
            StateUpdate(state=change.state, attributes=change.attributes)
            if name in self._remembering
            else None
        )

    @cached_property
    def _remembering(self) -> set[str]:
        """A template entity with triggers keeps its last state until one of them fires.

        A meter or a thermostat that was made in the UI keeps its total or its settings.
        """
        nodes = {
            node
            for routine in self.project.routines
            if routine.domain == "template" and routine.all_triggers
            for node in routine.body.walk()
        }
        return {name for name, defined in self.wiring.defined.items() if defined.node in nodes} | {
            name
            for name, entry in self.project.inventory.registry.items()
            if entry.get("config_entry_id") and entry["platform"] in _REMEMBER
        }


def timestamp(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()
