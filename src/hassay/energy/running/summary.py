"""What a run prints."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from hassay.base.progress import Output, emit
from hassay.base.wording import count


class ScenarioLines:
    """A line a scenario, in the file's order, whichever finishes first."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._early: dict[int, str] = {}
        self._shown = 0

    def add(self, position: int, row: dict[str, Any], note: str = "") -> None:
        seed = "-" if row["seed"] is None else row["seed"]
        self._early[position] = (
            f"Scenario {row['id']} ({position + 1} of {self._total}) seed={seed} "
            f"{_outcome(row)}{note}"
        )
        while self._shown in self._early:
            emit(Output(self._early.pop(self._shown)))
            self._shown += 1


def _outcome(row: dict[str, Any]) -> str:
    if row["failed"]:
        return f"metric=- cost=- runtime=- [failed] {' '.join(row['error'].split())}"
    digits = 1 if row["tolerance"] >= 0.01 else 3
    money = f"metric={row['metric']:.{digits}f} cost={row['cost']:.{digits}f}"
    return f"{money} runtime={row['runtime_s']:.3f}s [ok]"


@dataclass
class Totals:
    scenarios: int = 0
    failed: int = 0
    unproven: int = 0
    regret: float = 0
    gain: float = 0
    not_modelled: Counter[str] = field(default_factory=Counter)

    def add(self, row: dict[str, Any]) -> None:
        self.scenarios += 1
        self.failed += row["failed"]
        self.not_modelled.update(row["not_modelled"])
        if not row["failed"]:
            self.unproven += not row["bound_proven"]
            self.regret += row["regret"]
            self.gain += 0 if row["score"] is None else row["metric_none"] - row["bound"]

    def lines(self) -> Iterator[str]:
        summary = f"{count(self.scenarios, 'scenario')}, {self.failed:,} failed"
        if scored := self.scenarios - self.failed:
            summary += f"; mean regret {self.regret / scored:.4f}"
        if self.gain:
            summary += f"; {1 - self.regret / self.gain:z.1%} of the possible gain"
        yield summary
        if self.unproven:
            yield (
                f"The solver ran out of time on {count(self.unproven, 'scenario')}. "
                "Their bounds hold, and may be low; --time-limit allows more."
            )
        if self.not_modelled:
            names = (f"{name} ({times})" for name, times in self.not_modelled.items())
            yield f"Not modelled: {', '.join(names)}"
