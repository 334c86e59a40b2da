"""How much of what automations really did the base does too."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from hassay.base.wording import count, some
from hassay.diff.calls import canonical
from hassay.diff.ledger import Ledger
from hassay.ha.domains import written_targets
from hassay.report.model import Effect

_SAME_MOMENT = 5  # seconds, since a real home waits for its devices


@dataclass(frozen=True)
class Request:
    """A call as the recorder stores it."""

    time: float
    action: str
    entity_id: tuple[str, ...]
    data: dict[str, Any]
    source: str = ""  # the automation or script that began it

    @classmethod
    def of(cls, time: float, action: str, data: dict[str, Any], source: str = "") -> "Request":
        rest = {name: value for name, value in data.items() if name != "entity_id"}
        return cls(time, action, tuple(written_targets(data)), rest, source)


class Fidelity:
    def __init__(self) -> None:
        self.counts = dict.fromkeys(("recorded", "reproduced", "same_data", "replayed"), 0)
        self._ledger: Ledger[Request] = Ledger(_SAME_MOMENT)

    def add(self, call: Request, *, is_replayed: bool) -> None:
        self.counts["replayed" if is_replayed else "recorded"] += 1
        if twin := self._ledger.add(is_replayed, (call.action, call.entity_id), call.time, call):
            self.counts["reproduced"] += 1
            self.counts["same_data"] += canonical(twin.data) == canonical(call.data)

    def not_reproduced(self) -> dict[str, list[Request]]:
        """By who made them, the most first."""
        by_source = defaultdict(list)
        for call in sorted(self._ledger.left(False), key=lambda call: call.time):
            by_source[call.source].append(call)
        return dict(sorted(by_source.items(), key=lambda item: -len(item[1])))

    @property
    def sentence(self) -> str:
        recorded, reproduced, same_data, replayed = self.counts.values()
        extra = replayed - reproduced
        return (
            f"Fidelity: the base reproduced {reproduced:,} of {count(recorded, 'recorded call')} "
            f"({100 * reproduced // recorded}%), {same_data:,} with the same data, and made "
            f"{extra:,} that {'was' if extra == 1 else 'were'} not recorded"
        )


def listed(missing: Iterable[Effect]) -> Iterator[str]:
    """Without times or data, since these lines reach pull requests."""
    for effect in missing:
        source = effect.differences[0].source
        who = source if source == effect.name else f'{source} ("{effect.name}")'
        calls = Counter(one.call for one in effect.differences).most_common()
        what = some(call if len(calls) == 1 else f"{call} ({times:,})" for call, times in calls)
        yield f"Not reproduced: {len(effect.differences):,} of {who}: {what}"
