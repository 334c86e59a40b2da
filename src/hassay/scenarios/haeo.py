"""The adapter for HAEO, the Home Assistant Energy Optimizer."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from hassay.base.documents import checked
from hassay.protocol import Entry
from hassay.scenarios.adapter import Adapter, Flow, Kind, Link, Network, Plan
from hassay.scenarios.comparing.values import State, States, number, time_of
from hassay.scenarios.model import Scenario

_DIAGNOSTICS_VERSION = 2
_NOT_DATA = ("participants", "version", "minor_version")
_FLOWS: dict[str, tuple[Kind, bool, str]] = {
    "solar_power": ("solar", True, ""),
    "battery_power_discharge": ("battery", True, " discharge"),
    "grid_power_import": ("grid", True, " import"),
    "load_power": ("load", False, ""),
    "battery_power_charge": ("battery", False, " charge"),
    "grid_power_export": ("grid", False, " export"),
}
_SEGMENTS = {"EfficiencySegment": "loss", "PowerLimitSegment": "limit", "PricingSegment": "price"}


class _Tiers(BaseModel):
    tier_1_count: int
    tier_1_duration: int
    tier_2_count: int = 0
    tier_2_duration: int = 5
    tier_3_count: int = 0
    tier_3_duration: int = 30
    tier_4_count: int = 0
    tier_4_duration: int = 60


class _Participant(BaseModel):
    element_type: str


class _Config(BaseModel):
    participants: dict[str, _Participant]
    common: dict[str, Any] = {}
    advanced: dict[str, Any] = {}
    version: int = 1
    minor_version: int = 1


class Haeo(Adapter):
    figures = 3
    ignored_attributes = ("last_run",)
    shadow_prices_fail = False  # duals are not unique: the order of elements alone moves them

    def entry(self, scenario: Scenario) -> Entry:
        config, file = scenario.config, scenario.files["config"]
        version = (scenario.environment.model_extra or {}).get("diagnostics_version")
        if version is not None and version not in range(_DIAGNOSTICS_VERSION + 1):
            problem = f"diagnostics_version is {version}, and this hassay reads up to"
            raise scenario.fault("environment", f"{problem} {_DIAGNOSTICS_VERSION}; upgrade it")
        valid = checked(_Config, config, file)
        data: dict[str, Any] = {"integration_type": "hub", "advanced": {}}
        common = {"name": "Test Hub"}
        # HAEO's own runner keeps only the tiers, and its stored outputs were made that way.
        if version is not None or scenario.environment.format is not None:
            data |= {key: value for key, value in config.items() if key not in _NOT_DATA}
            common |= valid.common
        if config.get("tiers") or "tier_1_count" in config or "horizon_preset" not in common:
            data["tiers"] = checked(_Tiers, config.get("tiers") or config, file).model_dump()
        entry = Entry(title=common["name"], data={**data, "common": common}, version=valid.version)
        if "minor_version" in config:
            entry["minor_version"] = valid.minor_version
        entry["subentries"] = [
            {"title": name, "subentry_type": element["element_type"], "data": element}
            for name, element in config["participants"].items()
        ]
        return entry

    def outputs(self, states: States) -> States:
        return {name: self._rounded_entity(state) for name, state in states.items()}

    def failure(self, states: States) -> str | None:
        status = _first(states, output_name="network_optimization_status")
        if status is None:
            return "HAEO gave no optimization status"
        is_success = status["state"] == "success"
        return None if is_success else f"{status['entity_id']} is {status['state']}"

    def objective(self, states: States) -> str | None:
        cost = _first(states, output_name="network_optimization_cost")
        return cost["entity_id"] if cost else None

    def plan(self, states: States) -> Plan | None:
        flows = [
            Flow(self.element(state) + suffix, kind, supplies, self.points(state))
            for output, (kind, supplies, suffix) in _FLOWS.items()
            for state in _having(states, output_name=output)
        ]
        items = (
            i for state in states.values() for i in state["attributes"].get("forecast", ())[-1:]
        )
        end = max(filter(None, map(time_of, items)), default=None)
        if not (end and any(flow.kilowatts for flow in flows)):
            return None
        available: Counter[Any] = Counter()
        for state in _having(states, element_type="solar", field_name="forecast"):
            available.update(self.points(state))
        cost = _first(states, output_name="network_optimization_cost")
        return Plan(
            flows,
            end,
            buy=self.points(_first(states, element_type="grid", field_type="price", direction="+")),
            sell=self.points(
                _first(states, element_type="grid", field_type="price", direction="-")
            ),
            charge={
                self.element(state): self.points(state)
                for state in _having(states, output_name="battery_state_of_charge")
            },
            solar_available=dict(available),
            currency=cost["attributes"].get("unit_of_measurement", "") if cost else "",
        )

    def network(self, states: States) -> Network | None:
        status = _first(states, output_name="network_optimization_status")
        if not (topology := status and status["attributes"].get("topology")):
            return None
        group = {node["name"]: node.get("group", node["name"]) for node in topology["nodes"]}
        elements = {group[node["name"]]: node["type"] for node in reversed(topology["nodes"])}
        policies: dict[str, list[str]] = {}
        notes = []
        for position, policy in enumerate(topology.get("policies", ()), 1):
            notes.append(f"P{position}  policy {policy['label']}")
            for name in sorted({term["connection"] for term in policy["terms"]}):
                policies.setdefault(name, []).append(f"P{position}")
        links = []
        for edge in topology["edges"]:
            badges = [_SEGMENTS.get(segment["type"], "") for segment in edge["segments"]]
            label = " · ".join(filter(None, badges + policies.get(edge["name"], [])))
            if group[edge["source"]] != group[edge["target"]]:
                links.append(Link(group[edge["source"]], group[edge["target"]], label))
        details = {
            self.element(state): f"{state['state']} kWh"
            for state in _having(states, element_type="battery", field_name="capacity")
        }
        return Network(elements, links, details, notes)

    def _rounded_entity(self, state: State) -> State:
        """To three figures of the entity's largest value, so that noise near zero is zero."""
        attributes = {k: v for k, v in state["attributes"].items() if k != "field_path"}
        forecast = attributes.get("forecast") or []
        # A live capture took time to solve, and a frozen run takes none.
        is_duration = attributes.get("output_name") == "network_optimization_duration"
        written = [0 if is_duration else state["state"], *(i.get("value") for i in forecast)]
        values = [None if v is None else round(v, self._places(v)) for v in map(number, written)]
        largest = max((abs(value) for value in values if value is not None), default=0)
        places = max(0, self._places(largest))
        own, *rest = (None if v is None else round(v, places) + 0.0 for v in values)
        if forecast:
            attributes["forecast"] = [
                item if value is None else {**item, "value": value}
                for item, value in zip(forecast, rest, strict=True)
            ]
        shown = state["state"] if own is None else str(own)
        return {**state, "state": shown, "attributes": attributes}

    def _places(self, value: float) -> int:
        return self.figures - 1 - math.floor(math.log10(abs(value))) if value else 0


def _having(states: States, **wanted: str) -> Iterator[State]:
    for _, state in sorted(states.items()):
        if all(state["attributes"].get(key) == value for key, value in wanted.items()):
            yield state


def _first(states: States, **wanted: str) -> State | None:
    return next(_having(states, **wanted), None)
