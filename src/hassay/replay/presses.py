"""What a replay can say of remotes: which buttons they have, and which presses it missed."""

from collections import Counter
from collections.abc import Collection, Iterator

from hassay.base.errors import CannotRun
from hassay.base.wording import count, some
from hassay.client.engines import launcher_for
from hassay.ha.domains import PLATFORMS
from hassay.protocol.history import Input, RemotesInput
from hassay.replay.history import History
from hassay.replay.history.zha_buttons import zha_remotes
from hassay.replay.side import Side
from hassay.source.problems import Skip


class Remotes:
    """The devices that have triggers of their integration's own."""

    def __init__(self, sides: Collection[Side], history: History) -> None:
        self._sides = sides
        self._integrations = {
            part.node["device_id"].text: part.node["domain"].text
            for side in sides
            for routine in side.project.routines
            for part in routine.walk()
            if part.role == "trigger" and part.type == "device"
            if part.node["domain"].text not in PLATFORMS and part.node["enabled"].value is not False
        }
        self._names = {d: n for side in sides for d, n in _names(side).items() if n}
        self._heard: set[str] = set()
        self._failures: list[Skip] = []
        self.tables: list[Input] = []
        if "zha" in self._integrations.values() and history.holds_event("zha_event"):
            try:
                remotes = zha_remotes(launcher_for(next(iter(sides)).project))
            except CannotRun as error:
                self._failures.append(Skip("the buttons of ZHA's remotes", str(error)))
            else:
                table = RemotesInput(kind="remotes", time=0, integration="zha", remotes=remotes)
                self.tables.append(table)

    def hear(self, inputs: list[Input]) -> None:
        self._heard.update(str(i["data"].get("device_id")) for i in inputs if i["kind"] == "event")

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


def _names(side: Side) -> dict[str, str]:
    return side.project.inventory.places("device") or {}
