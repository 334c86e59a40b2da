"""A dashboard of a scenario's own: its forecasts drawn, and its outputs and inputs listed."""

from itertools import chain
from typing import Any

from hassay.protocol.sim import FORECAST_CARD, Dashboard
from hassay.scenarios.adapter import Adapter
from hassay.scenarios.comparing.values import Series, State, series_of

_Card = dict[str, Any]
_COLUMNS = 3
_MOST_ON_A_PAGE = 24


def scenario_dashboard(outputs: list[State], inputs: list[State], adapter: Adapter) -> Dashboard:
    """What varies comes first, and the inputs beside it while both fit on one page."""
    planned, flat = _charts([state for state in outputs if not adapter.is_shadow_price(state)])
    given, flat_inputs = _charts(inputs)
    prices = _charts([state for state in outputs if adapter.is_shadow_price(state)])
    of_outputs = (
        _section("Forecasts in the outputs", planned),
        _section("Outputs", _list(outputs), 1),
    )
    of_inputs = _section("Forecasts in the inputs", given), _section("Inputs", _list(inputs), 1)
    if len(planned + given) > _MOST_ON_A_PAGE:
        pages = {"Outputs": [*chain(*of_outputs)], "Inputs": [*chain(*of_inputs)]}
    else:
        pages = {"Scenario": of_outputs[0] + of_inputs[0] + of_outputs[1] + of_inputs[1]}
    pages["Constant"] = _section("Forecasts that were flat at the start", flat + flat_inputs)
    pages["Shadow prices"] = _section("Shadow prices", [*chain(*prices)])
    views = [
        {"title": title, "type": "sections", "max_columns": _COLUMNS, "sections": sections}
        for title, sections in pages.items()
        if sections or title == "Scenario"
    ]
    return Dashboard(url_path="hassay-scenario", title="Scenario", config={"views": views})


def _section(heading: str, cards: list[_Card], columns: int = _COLUMNS) -> list[_Card]:
    titled = [{"type": "heading", "heading": heading}, *cards]
    return [{"type": "grid", "column_span": columns, "cards": titled}] if cards else []


def _list(states: list[State]) -> list[_Card]:
    names = [state["entity_id"] for state in states]
    return [{"type": "entities", "entities": names, "show_header_toggle": False}] if names else []


def _charts(states: list[State]) -> tuple[list[_Card], list[_Card]]:
    """Those that vary, and those that do not."""
    varying: list[_Card] = []
    flat: list[_Card] = []
    for state in states:
        for series in series_of(state):
            (varying if len(set(series.points.values())) > 1 else flat).append(
                _chart(state, series)
            )
    return varying, flat


def _chart(state: State, series: Series) -> _Card:
    entity_id = state["entity_id"]
    # Only an entity's plain forecast is sure to be in the entity's own unit.
    part = series.name.removeprefix(entity_id).replace(" ", " · ")
    unit = f" ({series.unit})" if series.unit else ""
    return {
        "type": f"custom:{FORECAST_CARD}",
        "entity": entity_id,
        "attribute": series.attribute,
        "key": series.key,
        "title": str(state["attributes"].get("friendly_name") or entity_id) + (part or unit),
        "grid_options": {"columns": 12},
    }
