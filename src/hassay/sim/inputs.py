"""A scenario's inputs, moved in time so that its forecasts start now."""

from datetime import UTC, datetime, timedelta

from hassay.protocol import StateUpdate
from hassay.scenarios.comparing.values import State, timestamp, with_texts
from hassay.scenarios.model import Scenario


def shifted(inputs: list[State], by: timedelta) -> list[State]:
    """Every date and time in states and attributes, keys included, moved by as much."""
    by = timedelta(seconds=round(by.total_seconds()))

    def move(text: str) -> str:
        moment = timestamp(text)
        if not moment or not 1970 < moment.year < 3000:  # these stand for never
            return text
        return (moment + by).isoformat(text[10])

    moved: list[State] = with_texts(inputs, move)
    return moved


def inputs_now(scenario: Scenario) -> list[State]:
    return shifted(scenario.inputs, datetime.now(UTC) - scenario.start)


def refreshed(scenario: Scenario) -> dict[str, StateUpdate]:
    """Only inputs that hold a time, so that a switch stays as it was clicked."""
    return {
        now["entity_id"]: StateUpdate(state=now["state"], attributes=now["attributes"])
        for then, now in zip(scenario.inputs, inputs_now(scenario), strict=True)
        if (then["state"], then["attributes"]) != (now["state"], now["attributes"])
    }
