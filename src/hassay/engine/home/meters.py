"""Entities that go on from a value of their own, and so must be told the one that a test gives."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from hassay.ha.domains import domain_of


def carry_on_from(entity: Any, state: str) -> None:
    """Writes no state. Any other entity, and a state that it cannot hold, is left alone."""
    domain = domain_of(entity.entity_id)
    if domain == "binary_sensor" and hasattr(entity, "coordinator") and state in ("on", "off"):
        entity._attr_is_on = state == "on"  # what it shows during `delay_on` or `delay_off`
    if domain != "sensor" or not entity.platform:
        return
    with suppress(InvalidOperation):
        if entity.platform.platform_name == "integration":
            entity._state = entity._last_valid_state = Decimal(state)
        elif entity.platform.platform_name == "utility_meter":
            entity._attr_native_value = Decimal(state)
            # One tariff with no total would set them all to zero at the next reading.
            for tariff in _tariffs_beside(entity):
                tariff._attr_native_value = tariff.native_value or Decimal(0)


def cancel_auto_off(entity: Any) -> None:
    """One that a trigger set going while the entity was held would end the given state."""
    if cancel := getattr(entity, "_auto_off_cancel", None):
        cancel()
        entity._auto_off_cancel = entity._auto_off_time = None


def _tariffs_beside(entity: Any) -> list[Any]:
    from homeassistant.components.utility_meter.const import DATA_TARIFF_SENSORS, DATA_UTILITY

    meters = (meter[DATA_TARIFF_SENSORS] for meter in entity.hass.data[DATA_UTILITY].values())
    return next((sensors for sensors in meters if entity in sensors), [])
