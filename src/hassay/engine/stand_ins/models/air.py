"""Thermostats, water heaters, humidifiers and fans."""

from collections.abc import Collection
from typing import Any

from homeassistant.const import PRECISION_TENTHS

from hassay.engine.stand_ins.model import (
    WIDE,
    Anything,
    Model,
    Switch,
    attribute,
    becomes,
    choices,
    keeps,
    known_state,
    number,
)


class _Heating(Model):
    min_temp = number("min_temp", -WIDE)
    max_temp = number("max_temp", WIDE)
    precision = PRECISION_TENTHS  # the finest that there is; a snapshot does not tell
    target_temperature_step = number("target_temp_step")
    native_temperature_unit = property(lambda self: self.hass.config.units.temperature_unit)
    native_current_temperature = number("current_temperature")
    native_target_temperature = number("temperature")
    native_target_temperature_high = number("target_temp_high")
    native_target_temperature_low = number("target_temp_low")

    @classmethod
    def members_for(cls, entity_class: type) -> dict[str, Any]:
        """Earlier releases have these without the prefix."""
        return {
            name.removeprefix("native_"): member
            for name, member in vars(_Heating).items()
            if name.startswith("native_") and not hasattr(entity_class, name)
        }

    def reconcile(self, before: str, given: Collection[str]) -> None:
        if self.device.state not in ("off", "unknown", "unavailable"):
            self.device.memory["mode"] = self.device.state

    async def async_set_temperature(self, **options: Any) -> None:
        shown = {str(key): value for key, value in options.items() if "temp" in key}
        self.change(options.get("hvac_mode") or options.get("operation_mode"), **shown)

    async_turn_off = becomes("off")

    def turn_on_as(self, modes: list[str], *usual: str) -> None:
        """In its last mode, else in a usual one."""
        if self.device.state in ("off", "unknown"):
            wanted = (self.device.memory.get("mode"), *usual, *modes)
            self.change(next((m for m in wanted if m and m != "off" and m in modes), None))


class Climate(_Heating):
    hvac_mode = known_state()
    hvac_modes = choices("hvac_modes")
    preset_mode, preset_modes = attribute("preset_mode"), choices("preset_modes")
    fan_mode, fan_modes = attribute("fan_mode"), choices("fan_modes")
    swing_mode, swing_modes = attribute("swing_mode"), choices("swing_modes")
    swing_horizontal_mode = attribute("swing_horizontal_mode")
    swing_horizontal_modes = choices("swing_horizontal_modes")
    min_humidity = number("min_humidity", 0)
    max_humidity = number("max_humidity", 100)
    target_humidity_step = number("target_humidity_step")
    async_set_preset_mode = keeps("preset_mode")
    async_set_fan_mode = keeps("fan_mode")
    async_set_swing_mode = keeps("swing_mode")
    async_set_swing_horizontal_mode = keeps("swing_horizontal_mode")
    async_set_humidity = keeps("humidity")

    def reconcile(self, before: str, given: Collection[str]) -> None:
        super().reconcile(before, given)
        known, state = self.device.attributes, self.device.state
        if state != before and known.get("hvac_action") and "hvac_action" not in given:
            if state == "off":
                known["hvac_action"] = "off"
            elif known["hvac_action"] == "off" and self.available:
                known["hvac_action"] = "idle"

    async def async_set_hvac_mode(self, hvac_mode: str) -> None:
        self.change(hvac_mode)

    async def async_turn_on(self) -> None:
        is_known = not isinstance(self.hvac_modes, Anything)
        self.turn_on_as(self.hvac_modes, *(("heat_cool", "heat", "cool") if is_known else ["heat"]))


class WaterHeater(_Heating):
    withheld = ("operation_mode",)
    current_operation = known_state()
    operation_list = choices("operation_list")
    is_away_mode_on = property(lambda self: self.device.attributes.get("away_mode") in ("on", True))
    async_turn_away_mode_on = becomes(None, away_mode="on")
    async_turn_away_mode_off = becomes(None, away_mode="off")

    async def async_set_operation_mode(self, operation_mode: str) -> None:
        self.change(operation_mode)

    async def async_turn_on(self, **options: Any) -> None:
        self.turn_on_as(self.operation_list, "eco")


class Humidifier(Switch):
    action = attribute("action")
    mode, available_modes = attribute("mode"), choices("available_modes")
    min_humidity = number("min_humidity", 0)
    max_humidity = number("max_humidity", 100)
    target_humidity_step = number("target_humidity_step")
    async_set_humidity = keeps("humidity")
    async_set_mode = keeps("mode")


class Fan(Switch):
    percentage = number("percentage")
    percentage_step = number("percentage_step", 1.0)
    preset_mode = attribute("preset_mode")
    _listed_presets = choices("preset_modes")
    async_oscillate = keeps("oscillating")
    async_set_direction = keeps("direction")

    @property
    def speed_count(self) -> int:
        return max(1, round(100 / (self.percentage_step or 1)))

    @property
    def preset_modes(self) -> Any:
        has_presets = self.supported_features & self.features.PRESET_MODE
        return self._listed_presets if has_presets else self.device.attributes.get("preset_modes")

    @property
    def _has_speeds(self) -> bool:
        return bool(self.supported_features & self.features.SET_SPEED)

    def reconcile(self, before: str, given: Collection[str]) -> None:
        known, state = self.device.attributes, self.device.state
        if self.percentage:
            self.device.memory["percentage"] = self.percentage
        if state == before and "percentage" in known:
            return
        if state == "off" and self.preset_mode and "preset_mode" not in given:
            known["preset_mode"] = None
        if self._has_speeds and "percentage" not in given:
            if state == "off":
                known["percentage"] = 0
            elif state == "on" and not self.percentage:
                last = self.device.memory.get("percentage", 100)
                known["percentage"] = None if self.preset_mode else last

    def implied_state(self, given: Collection[str]) -> str | None:
        if "percentage" not in given or self.percentage is None:
            return None
        return "on" if self.percentage else "off"

    async def async_turn_on(
        self, percentage: Any = None, preset_mode: Any = None, **_: Any
    ) -> None:
        if preset_mode is not None:
            await self.async_set_preset_mode(preset_mode)
        elif percentage is not None:
            await self.async_set_percentage(percentage)
        else:
            self.change("on")

    async def async_set_percentage(self, percentage: int) -> None:
        speed = {"percentage": percentage, "preset_mode": None} if self._has_speeds else {}
        self.change("on" if percentage else "off", **speed)

    async def async_set_preset_mode(self, preset_mode: str) -> None:
        speed = {"percentage": None} if self._has_speeds else {}
        self.change("on", preset_mode=preset_mode, **speed)
