"""Entities whose state is the last value that they were sent, or the time of their last use."""

from typing import Any

from homeassistant.util import dt as dt_util

from hassay.engine.stand_ins.model import WIDE, Model, attribute, choices, known_state, number


class _Value(Model):
    _stringify_state: Any

    async def take(self, value: Any) -> None:
        """The entity class says how it is written."""
        self._attr_native_value = value
        self.change(self._stringify_state(True))


class Number(_Value):
    native_min_value = number("min", -WIDE)
    native_max_value = number("max", WIDE)
    device_class = None  # so that Home Assistant converts no unit
    async_set_native_value = _Value.take


class Text(_Value):
    native_min = number("min", 0)
    native_max = number("max", 255)
    pattern = attribute("pattern", None, str)
    async_set_value = _Value.take


class Moment(_Value):
    """A date, a time, or both."""

    async_set_value = _Value.take


class Select(Model):
    options = choices("options")
    current_option = known_state()

    async def async_select_option(self, option: str) -> None:
        self.change(option)

    async def _async_select_index(self, index: int) -> None:
        if len(self.options):
            await super()._async_select_index(index)  # type: ignore[misc]

    async def _async_offset_index(self, offset: int, cycle: bool) -> None:
        if len(self.options):
            await super()._async_offset_index(offset, cycle)  # type: ignore[misc]


class Button(Model):
    """Its state is the time of its last use, as a notify entity's is."""

    async def _async_press_action(self, **options: Any) -> None:
        self.change(dt_util.utcnow().isoformat())

    _async_send_message = _async_press_action
