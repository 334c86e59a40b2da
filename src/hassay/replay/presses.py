"""What a replay can say of remotes: which buttons they have, and which presses it missed."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from hassay.base.errors import CannotRun
from hassay.base.wording import count, some
from hassay.client.engines import launcher_for
from hassay.diff.calls import canonical
from hassay.environments.zha_buttons import zha_remotes
from hassay.ha.domains import PLATFORMS
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.protocol.history import Input, RemotesInput
from hassay.replay.history import Event, History
from hassay.replay.side import Side
from hassay.source.problems import Skip

Button = tuple[str, str]  # a trigger's type and subtype


class Remotes:
    """The devices that have triggers of their integration's own."""

    def __init__(self, base: Side, head: Side, history: History) -> None:
        self._sides = sides = base, head
        self._integrations = {
            part.node["device_id"].text: part.node["domain"].text
            for side in sides
            for routine in side.project.routines
            for part in routine.walk()
            if _is_of_a_remote(part)
        }
        self._buttons = self._as_recorded(base, history) if self._integrations else {}
        self._names = {d: n for side in sides for d, n in _names(side).items() if n}
        self._heard: set[str] = set()
        self._failures: list[Skip] = []
        self.tables: list[Input] = []
        if "zha" in self._integrations.values() and history.holds_event("zha_event"):
            try:
                remotes = zha_remotes(launcher_for(base.project))
            except CannotRun as error:
                self._failures.append(Skip("the buttons of ZHA's remotes", str(error)))
            else:
                table = RemotesInput(kind="remotes", time=0, integration="zha", remotes=remotes)
                self.tables.append(table)

    def label(self, inputs: list[Input]) -> None:
        """Tells each event which button it was, where the history shows that."""
        for one in inputs:
            if one["kind"] == "event" and "device_id" in one["data"]:
                self._heard.add(str(one["data"]["device_id"]))
                buttons = self._buttons.get((one["event_type"], canonical(one["data"])), ())
                if len(buttons) == 1:
                    (one["button"],) = buttons

    def _as_recorded(self, base: Side, history: History) -> dict[tuple[str, str], set[Button]]:
        """An event was a button's if it started an automation that waits for no other."""
        routines = {base.wiring.entity_of(routine): routine for routine in base.project.routines}
        presses: dict[bytes | None, Event] = {}
        found = defaultdict(set)
        for event in (record for record in history.records(()) if isinstance(record, Event)):
            if event.event_type != "automation_triggered":
                if event.context and str(event.data.get("device_id")) in self._integrations:
                    presses[event.context] = event
            elif (press := presses.get(event.parent)) and (
                routine := routines.get(event.data.get("entity_id"))
            ):
                is_direct = event.data.get("source") == f"event '{press.event_type}'"
                if is_direct and (button := _only_button(routine, press)):
                    found[press.event_type, canonical(press.data)].add(button)
        return found

    def skips(self) -> Iterator[Skip]:
        yield from self._failures
        unmatched: Counter[tuple[str, str, str]] = Counter()
        for side in self._sides:
            unmatched |= side.unmatched
        for (device, event_type, why), times in unmatched.most_common():
            what = f"{count(times, f'{event_type} event')} of {self._names.get(device, device)}"
            yield Skip(what, f"not matched to a device trigger, since {why}")
        heard = set(self._heard)
        for side in self._sides:
            devices = side.engines.world["snapshot"]["devices"]
            heard.update(d["id"] for d in devices if self._heard & set(d.get("split_ids", ())))
        if silent := [self._names.get(d, d) for d in self._integrations if d not in heard]:
            why = "the history holds no event with that device's id, so no press was replayed"
            yield Skip(f"the device triggers of {some(silent)}", why)


def _is_of_a_remote(part: Part) -> bool:
    is_device = part.role == "trigger" and part.type == "device"
    is_on = part.node["enabled"].value is not False
    return is_device and is_on and part.node["domain"].text not in PLATFORMS


def _only_button(routine: Routine, press: Event) -> Button | None:
    triggers = routine.all_triggers
    buttons = {
        (str(part.node["type"].value), str(part.node["subtype"].value))
        for part in triggers
        if _is_of_a_remote(part) and part.node["device_id"].text == press.data["device_id"]
    }
    has_others = any(part.type == "event" for part in triggers)
    return buttons.pop() if len(buttons) == 1 and not has_others else None


def _names(side: Side) -> dict[str, str]:
    return side.project.inventory.places("device") or {}
