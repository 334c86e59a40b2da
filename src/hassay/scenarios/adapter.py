"""What hassay must know of an integration to test it. This is the generic adapter, and the base
of any other."""

from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple, cast

from pydantic import Field

from hassay.base.documents import checked
from hassay.protocol import Entry
from hassay.scenarios.comparing.values import State, States, number, series_of
from hassay.scenarios.model import Open, Scenario

Points = dict[datetime, float]
Kind = Literal["solar", "battery", "grid", "load"]


class Flow(NamedTuple):
    name: str
    kind: Kind
    supplies: bool  # else it uses power
    kilowatts: Points  # by the start of each period


@dataclass(frozen=True)
class Plan:
    """A dispatch plan, for the picture and for `hassay diag`."""

    flows: list[Flow]
    end: datetime
    buy: Points = field(default_factory=dict)
    sell: Points = field(default_factory=dict)
    charge: dict[str, Points] = field(default_factory=dict)  # percent, by battery
    solar_available: Points = field(default_factory=dict)
    currency: str = ""

    @property
    def times(self) -> list[datetime]:
        return sorted({moment for flow in self.flows for moment in flow.kilowatts})

    def net(self, kind: Kind, moment: datetime) -> float:
        """What all flows of a kind supply, less what they use."""
        flows = (flow for flow in self.flows if flow.kind == kind)
        return sum(f.kilowatts.get(moment, 0) * (1 if f.supplies else -1) for f in flows)


class Link(NamedTuple):
    source: str
    target: str
    label: str = ""


@dataclass(frozen=True)
class Network:
    elements: dict[str, str]  # the kind of each, by name
    links: list[Link]
    details: dict[str, str] = field(default_factory=dict)  # a line under an element's name
    notes: list[str] = field(default_factory=list)


class _Subentry(Open):
    title: str
    subentry_type: str
    data: dict[str, Any]
    unique_id: str | None = None


class _Entry(Open):
    data: dict[str, Any]
    title: str = ""
    options: dict[str, Any] = Field(default={})
    subentries: list[_Subentry] = Field(default=[])
    version: int = 1
    minor_version: int = 1
    unique_id: str | None = None


class Adapter:
    """Override what does not suit. States are in the shape of outputs.json."""

    figures = 6  # significant figures that are kept of a number
    ignored_attributes: tuple[str, ...] = ()  # stored, but never compared
    shadow_prices_fail = True  # else a change in them is a warning
    objective_ids = ("*_objective", "*_cost")  # the first glob that fits one entity decides

    def entry(self, scenario: Scenario) -> Entry:
        """config.json is a whole config entry if it has `data`, and otherwise is that data."""
        config = scenario.config
        if "data" not in config:
            versions: dict[str, Any] = {
                key: config[key] for key in ("version", "minor_version") if key in config
            }
            config = {**versions, "data": {k: v for k, v in config.items() if k not in versions}}
        entry = checked(_Entry, config, scenario.files["config"])
        return cast(Entry, entry.model_dump(exclude_unset=True))

    def outputs(self, states: States) -> States:
        """Picks and rounds what is stored. Given its own result, it must change nothing."""
        return {name: self._rounded_state(state) for name, state in states.items()}

    def failure(self, states: States) -> str | None:
        """Why these outputs are no result at all, and must never be stored."""
        return None

    def objective(self, states: States) -> str | None:
        """The entity whose state is the value that was optimised."""
        for pattern in self.objective_ids:
            if len(found := [name for name in states if fnmatchcase(name, pattern)]) == 1:
                return found[0]
        return None

    def element(self, state: State) -> str:
        return str(state["attributes"].get("element_name") or state["entity_id"])

    def is_shadow_price(self, state: State) -> bool:
        kind = state["attributes"].get("field_type")
        return kind == "shadow_price" or "shadow_price" in state["entity_id"]

    def plan(self, states: States) -> Plan | None:
        return None

    def network(self, states: States) -> Network | None:
        return None

    @staticmethod
    def points(state: State | None) -> Points:
        """An entity's forecast, for building a plan."""
        return next((series.points for series in series_of(state)), {}) if state else {}

    def _rounded_state(self, state: State) -> State:
        text, value = state["state"], number(state["state"])
        # Text such as a version's 1.10 stays as it is.
        is_float = value is not None and text == str(value) and not value.is_integer()
        shown = str(self._rounded(value)) if is_float else text
        return {**state, "state": shown, "attributes": self._rounded(state["attributes"])}

    def _rounded(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._rounded(child) for key, child in value.items()}
        if isinstance(value, list):
            return [self._rounded(child) for child in value]
        if not isinstance(value, float):
            return value
        # Only the fraction is rounded, so a meter's reading or a Unix time keeps its digits.
        whole = len(str(int(abs(value))))
        kept = round(value, 2) if whole > self.figures - 2 else float(f"{value:.{self.figures}g}")
        return round(kept, 9) + 0.0
