"""Which automations may answer the same change as another, or answer what it does."""

from collections.abc import Iterator

from hassay.client.wiring import Wiring
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Command, FireEvent
from hassay.logic.triggers import EventTrigger, Trigger
from hassay.stress.commands import direction

_LONGEST_RING = 4


class Neighbours:
    def __init__(self, wiring: Wiring, automations: list[Routine]) -> None:
        self._hears: dict[Routine, set[str]] = {}
        self._does: dict[Routine, set[str]] = {}
        # The first of its steps that turns each entity each way.
        self._turns: dict[Routine, dict[tuple[str, int], Part]] = {}
        for routine in automations:
            uses = wiring.uses(routine)
            heard = [u.entity for u in uses if u.how == "triggers" and u.part in routine.triggers]
            signals = (signal for trigger in routine.triggers for signal in _signals(trigger))
            self._hears[routine] = {*wiring.upstream(heard), *signals}
            commands = routine.find(Command)
            named = [name for command in commands for name in wiring.named_in(command.node)]
            events = (f"event {step.event_type.text}" for step in routine.find(FireEvent))
            self._does[routine] = {*wiring.upstream(named), *events}
            turns = self._turns[routine] = {}
            for command in commands:
                for name in wiring.affected(command):
                    turns.setdefault((name, direction(command.name, {})), command)

    def woken_by(self, routine: Routine) -> list[Routine]:
        return [other for other, heard in self._hears.items() if heard & self._does[routine]]

    def in_a_ring_with(self, routine: Routine) -> list[Routine]:
        """Those on a short path that leads back to it."""
        paths = [[routine]]
        ring: dict[Routine, None] = {}
        for _ in range(_LONGEST_RING):
            reached = {o: [*path, o] for path in paths for o in self.woken_by(path[-1])}
            ring |= dict.fromkeys(reached.pop(routine, ()))
            paths = list(reached.values())
        return list(ring)

    def rivals(self, routine: Routine) -> Iterator[tuple[Part, Routine, Part]]:
        """A step of its own, and another automation's step that undoes it."""
        for other, heard in self._hears.items():
            if other is not routine and heard & self._hears[routine]:
                for (name, way), own in self._turns[routine].items():
                    if way and (theirs := self._turns[other].get((name, -way))):
                        yield own, other, theirs
                        break


def _signals(trigger: Trigger) -> list[str]:
    """What a trigger with no entity listens to."""
    if isinstance(trigger, EventTrigger):
        return [f"event {event_type.text}" for event_type in trigger.event_types]
    details = (trigger.option(key).text for key in ("at", "event", "topic", "device_id"))
    return [f"{trigger.type} {detail}" for detail in details if detail][:1]
