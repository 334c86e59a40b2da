"""Which automations may answer the same change as another, or answer what it does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from hassay.client.wiring import Wiring
from hassay.ha.domains import domain_of
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Command, FireEvent
from hassay.logic.triggers import EventTrigger, StartOrStopTrigger, Trigger
from hassay.stress.harm import written_way

_LONGEST_RING = 4
_MOST_AROUND = 40


class Neighbours:
    """Each answer comes from an index, so none takes longer in a larger home."""

    def __init__(self, wiring: Wiring, automations: list[Routine]) -> None:
        self._wiring = wiring
        self._hearers: dict[str, list[Routine]] = defaultdict(list)
        self._writers: dict[str, list[Routine]] = defaultdict(list)
        self._does: dict[Routine, list[str]] = {}
        # The first step of each automation that turns an entity one way.
        self._turns: dict[tuple[str, int], dict[Routine, Part]] = defaultdict(dict)
        self._heard = {t: self._heard_by(t) for routine in automations for t in routine.triggers}
        for routine in automations:
            for signal in self.heard_by(routine):
                self._hearers[signal].append(routine)
            self._does[routine] = list(dict.fromkeys(self._done_by(routine)))
            for name in self._does[routine]:
                self._writers[name].append(routine)
            for turn, command in self._turns_of(routine).items():
                self._turns[turn][routine] = command

    def heard_by(self, routine: Routine) -> list[str]:
        return list(dict.fromkeys(s for trigger in routine.triggers for s in self._heard[trigger]))

    def woken_by(self, routine: Routine) -> list[Routine]:
        return _of(self._hearers, self._does[routine])

    def in_a_ring_with(self, routine: Routine) -> list[Routine]:
        """Those on a short path that leads back to it."""
        paths = [[routine]]
        ring: dict[Routine, None] = {}
        for _ in range(_LONGEST_RING):
            reached = {o: [*path, o] for path in paths for o in self.woken_by(path[-1])}
            ring |= dict.fromkeys(reached.pop(routine, ()))
            paths = list(reached.values())
        return list(ring)

    def is_set_off_by(self, trigger: Trigger, routines: list[Routine]) -> bool:
        return any(name in self._does[r] for name in self._heard[trigger] for r in routines)

    def rivals(self, routine: Routine) -> Iterator[tuple[Trigger, Part, Routine, Part]]:
        """A trigger and a step of its own, and another that hears the same and undoes the step."""
        seen: set[tuple[Trigger, Routine]] = set()
        for (name, way), own in self._turns_of(routine).items():
            for other, theirs in self._turns.get((name, -way), {}).items():
                heard = set(self.heard_by(other))
                for trigger in routine.triggers if other is not routine else ():
                    if (trigger, other) not in seen and not heard.isdisjoint(self._heard[trigger]):
                        seen.add((trigger, other))
                        yield trigger, own, other, theirs

    def around(
        self, routines: list[Routine], harmed: list[str], changed: list[str]
    ) -> list[Routine]:
        """These, and the automations that could prevent the harm or put it right."""
        automations = [routine for routine in routines if routine in self._does]
        menders = _of(self._writers, harmed)
        switchers = _of(self._writers, filter(None, map(self._wiring.entity_of, automations)))
        woken = [other for routine in automations for other in self.woken_by(routine)]
        near = dict.fromkeys((*menders, *switchers, *_of(self._hearers, changed), *woken))
        return list(dict.fromkeys((*routines, *list(near)[:_MOST_AROUND])))

    def _heard_by(self, trigger: Trigger) -> list[str]:
        if isinstance(trigger, StartOrStopTrigger):
            return []
        named = self._wiring.upstream(self._wiring.named_in(trigger.node))
        if isinstance(trigger, EventTrigger):
            return [*named, *(f"event {kind.text}" for kind in trigger.event_types)]
        details = (trigger.option(key).text for key in ("at", "event", "topic", "device_id"))
        return [*named, *[f"{trigger.type} {detail}" for detail in details if detail][:1]]

    def _done_by(self, routine: Routine) -> Iterator[str]:
        wiring = self._wiring
        for owner in (routine, *wiring.scripts_called_by(routine)):
            yield from (f"event {step.event_type.text}" for step in owner.find(FireEvent))
            for command in owner.find(Command):
                is_told = command.target.is_templated or domain_of(command.name) in ("script", "")
                named = wiring.named_in(command.node) if is_told else []
                # A template's or a group's steps pass a command on.
                passed_on = wiring.upstream(
                    n for n in (*wiring.affected(command), *named) if _obeys(n)
                )
                yield from filter(_obeys, passed_on)
                if command.name == "mqtt.publish":
                    yield f"mqtt {command.data['topic'].text}"

    def _turns_of(self, routine: Routine) -> dict[tuple[str, int], Part]:
        turns: dict[tuple[str, int], Part] = {}
        for command in routine.find(Command):
            if way := written_way(command):
                for name in self._wiring.affected(command):
                    turns.setdefault((name, way), command)
        return turns


def _obeys(entity_id: str) -> bool:
    return domain_of(entity_id) not in (
        "binary_sensor",
        "person",
        "script",
        "sensor",
        "sun",
        "zone",
    )


def _of(index: dict[str, list[Routine]], keys: Iterable[str]) -> list[Routine]:
    return list(dict.fromkeys(routine for key in keys for routine in index.get(key, ())))
