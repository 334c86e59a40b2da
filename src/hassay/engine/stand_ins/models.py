"""How each kind of device answers commands. A domain's classes are imported only if it is used."""

from functools import cache
from importlib import import_module
from typing import Any

from homeassistant.util import dt as dt_util

from hassay.engine.stand_ins.device import Device
from hassay.engine.stand_ins.model import Anything, Model, attribute, becomes, keeps, state_is

_COLOUR_MODES = {
    "color_temp_kelvin": "color_temp",
    **{f"{mode}_color": mode for mode in ("hs", "xy", "rgb", "rgbw", "rgbww")},
}
_WIDE = 1e9


class Switch(Model):
    is_on = state_is("on")
    async_turn_on = becomes("on")
    async_turn_off = becomes("off")


class Light(Switch):
    brightness = attribute("brightness")
    min_color_temp_kelvin = attribute("min_color_temp_kelvin", 2000)
    max_color_temp_kelvin = attribute("max_color_temp_kelvin", 6535)
    _last_brightness = 255

    @property
    def supported_color_modes(self) -> set[str]:
        return set(self.device.attributes.get("supported_color_modes") or ("color_temp", "hs"))

    async def async_turn_on(self, **options: Any) -> None:
        shown = {k: v for k, v in options.items() if k in ("brightness", "effect", *_COLOUR_MODES)}
        if self.supported_color_modes != {"onoff"}:
            shown.setdefault("brightness", self.brightness or self._last_brightness)
        for key in shown.keys() & _COLOUR_MODES.keys():
            stale = self.device.attributes.keys() & _COLOUR_MODES.keys()
            shown = {**dict.fromkeys(sorted(stale)), **shown, "color_mode": _COLOUR_MODES[key]}
        self.change("on", **shown)

    async def async_turn_off(self, **options: Any) -> None:
        self._last_brightness = self.brightness or self._last_brightness
        lit = self.device.attributes.keys() & {"brightness", "color_mode", *_COLOUR_MODES}
        self.change("off", **dict.fromkeys(lit))


class _Opening(Model):
    is_closed = state_is("closed")
    is_opening = state_is("opening")
    is_closing = state_is("closing")

    def move_to(self, position: int) -> None:
        has_position = self.supported_features & self.features.SET_POSITION
        shown = {"current_position": position} if has_position else {}
        self.change("open" if position else "closed", **shown)

    async def open(self, **options: Any) -> None:
        self.move_to(100)

    async def close(self, **options: Any) -> None:
        self.move_to(0)

    async def go_to(self, position: int, **options: Any) -> None:
        self.move_to(position)

    async def stop(self, **options: Any) -> None:
        self.change("open" if self.is_opening or self.is_closing else None)


class Cover(_Opening):
    current_cover_position = attribute("current_position")
    current_cover_tilt_position = attribute("current_tilt_position")
    async_open_cover, async_close_cover = _Opening.open, _Opening.close
    async_set_cover_position, async_stop_cover = _Opening.go_to, _Opening.stop
    async_open_cover_tilt = becomes(None, current_tilt_position=100)
    async_close_cover_tilt = becomes(None, current_tilt_position=0)
    async_stop_cover_tilt = becomes(None)
    async_set_cover_tilt_position = keeps("current_tilt_position")


class Valve(_Opening):
    reports_position = False
    current_valve_position = attribute("current_position")
    async_open_valve, async_close_valve = _Opening.open, _Opening.close
    async_set_valve_position, async_stop_valve = _Opening.go_to, _Opening.stop


class Lock(Model):
    code_format = attribute("code_format")
    async_lock = becomes("locked")
    async_unlock = becomes("unlocked")
    async_open = becomes("open")


class _Heating(Model):
    min_temp = attribute("min_temp", -_WIDE)
    max_temp = attribute("max_temp", _WIDE)
    hass: Any

    @property
    def temperature_unit(self) -> str:
        return self.hass.config.units.temperature_unit

    async def async_set_temperature(self, **options: Any) -> None:
        shown = {key: value for key, value in options.items() if "temp" in key}
        self.change(options.get("hvac_mode") or options.get("operation_mode"), **shown)

    async def async_turn_off(self, **options: Any) -> None:
        self.device.last_mode = self.device.state if self.device.state != "off" else None
        self.change("off")

    def turn_on_as(self, modes: list[str], usual: str) -> None:
        if self.device.state in ("off", "unknown"):
            others = [mode for mode in modes if mode != "off"]
            self.change(self.device.last_mode or (usual if usual in modes else others[0]))


class Climate(_Heating):
    hvac_modes = attribute("hvac_modes", Anything())
    preset_modes = attribute("preset_modes", Anything())
    fan_modes = attribute("fan_modes", Anything())
    swing_modes = attribute("swing_modes", Anything())
    swing_horizontal_modes = attribute("swing_horizontal_modes", Anything())
    min_humidity = attribute("min_humidity", 0)
    max_humidity = attribute("max_humidity", 100)
    hvac_mode = property(lambda self: self.device.state)
    async_set_preset_mode = keeps("preset_mode")
    async_set_fan_mode = keeps("fan_mode")
    async_set_swing_mode = keeps("swing_mode")
    async_set_swing_horizontal_mode = keeps("swing_horizontal_mode")
    async_set_humidity = keeps("humidity")

    async def async_set_hvac_mode(self, hvac_mode: str) -> None:
        self.change(hvac_mode)

    async def async_turn_on(self) -> None:
        self.turn_on_as(self.hvac_modes, "heat")


class WaterHeater(_Heating):
    operation_list = attribute("operation_list", Anything())
    async_turn_away_mode_on = becomes(None, away_mode="on")
    async_turn_away_mode_off = becomes(None, away_mode="off")

    async def async_set_operation_mode(self, operation_mode: str) -> None:
        self.change(operation_mode, operation_mode=operation_mode)

    async def async_turn_on(self, **options: Any) -> None:
        self.turn_on_as(self.operation_list, "eco")


class Fan(Switch):
    percentage = attribute("percentage")
    preset_modes = attribute("preset_modes", Anything())
    async_oscillate = keeps("oscillating")
    async_set_direction = keeps("direction")

    @property
    def speed_count(self) -> int:
        return round(100 / (self.device.attributes.get("percentage_step") or 1))

    async def async_turn_on(
        self, percentage: Any = None, preset_mode: Any = None, **_: Any
    ) -> None:
        if preset_mode is not None:
            await self.async_set_preset_mode(preset_mode)
        else:
            await self.async_set_percentage(
                self.percentage or 100 if percentage is None else percentage
            )

    async def async_turn_off(self, **options: Any) -> None:
        await self.async_set_percentage(0)

    async def async_set_percentage(self, percentage: int) -> None:
        has_speeds = self.supported_features & self.features.SET_SPEED
        self.change(
            "on" if percentage else "off", **({"percentage": percentage} if has_speeds else {})
        )

    async def async_set_preset_mode(self, preset_mode: str) -> None:
        self.change("on", preset_mode=preset_mode)


class MediaPlayer(Model):
    state = property(lambda self: self.device.state)
    volume_level = attribute("volume_level", 0.5)
    async_turn_on = becomes("on")
    async_turn_off = becomes("off")
    async_media_play = becomes("playing")
    async_media_pause = becomes("paused")
    async_media_stop = becomes("idle")
    async_media_next_track = async_media_previous_track = becomes(None)
    async_clear_playlist = becomes(None)
    async_media_seek = keeps("media_position")
    async_set_volume_level = keeps("volume_level")
    async_mute_volume = keeps("is_volume_muted")
    async_select_source = keeps("source")
    async_select_sound_mode = keeps("sound_mode")
    async_set_shuffle = keeps("shuffle")
    async_set_repeat = keeps("repeat")
    async_join_players = keeps("group_members")
    async_unjoin_player = becomes(None, group_members=[])

    async def async_play_media(self, media_type: str, media_id: str, **options: Any) -> None:
        if not options.get("announce"):
            self.change("playing", media_content_type=media_type, media_content_id=media_id)


class Number(Model):
    min_value = native_min_value = attribute("min", -_WIDE)
    max_value = native_max_value = attribute("max", _WIDE)
    device_class = None  # so that Home Assistant converts no unit

    async def async_set_native_value(self, value: float) -> None:
        self.change(value)


class Select(Model):
    options = attribute("options", Anything())
    current_option = property(lambda self: self.device.state)

    async def async_select_option(self, option: str) -> None:
        self.change(option)

    async def _async_select_index(self, index: int) -> None:
        if len(self.options):
            self.change(self.options[index % len(self.options)])


class Button(Model):
    """Its state is the time of its last use, as a notify entity's is."""

    async def _async_press_action(self, **options: Any) -> None:
        self.change(dt_util.utcnow().isoformat())

    _async_send_message = _async_press_action


class Vacuum(Model):
    async_start = async_clean_spot = async_internal_clean_area = becomes("cleaning")
    async_pause = becomes("paused")
    async_stop = becomes("idle")
    async_return_to_base = becomes("returning")
    async_locate = async_send_command = becomes(None)
    async_set_fan_speed = keeps("fan_speed")


class AlarmControlPanel(Model):
    code_format = attribute("code_format")
    code_arm_required = attribute("code_arm_required", False)
    async_alarm_disarm = becomes("disarmed")
    async_alarm_arm_home = becomes("armed_home")
    async_alarm_arm_away = becomes("armed_away")
    async_alarm_arm_night = becomes("armed_night")
    async_alarm_arm_vacation = becomes("armed_vacation")
    async_alarm_arm_custom_bypass = becomes("armed_custom_bypass")
    async_alarm_trigger = becomes("triggered")


class Calendar(Model):
    """Holds the one event that its attributes describe."""

    async_create_event = becomes(None)

    async def async_get_events(self, hass: Any, start_date: Any, end_date: Any) -> list[Any]:
        from homeassistant.components.calendar import CalendarEvent

        attributes = self.device.attributes
        start, end = (
            dt_util.parse_datetime(str(attributes.get(k))) for k in ("start_time", "end_time")
        )
        if not start or not end:
            return []
        start, end = dt_util.as_local(start), dt_util.as_local(end)
        details = {key: attributes.get(key) for key in ("description", "location")}
        event = CalendarEvent(start, end, attributes.get("message") or "", **details)
        return [event] if start < end_date and end > start_date else []


MODELS: dict[str, tuple[type[Model], str]] = {
    "alarm_control_panel": (AlarmControlPanel, "AlarmControlPanelEntity"),
    "button": (Button, "ButtonEntity"),
    "calendar": (Calendar, "CalendarEntity"),
    "climate": (Climate, "ClimateEntity"),
    "cover": (Cover, "CoverEntity"),
    "fan": (Fan, "FanEntity"),
    "light": (Light, "LightEntity"),
    "lock": (Lock, "LockEntity"),
    "media_player": (MediaPlayer, "MediaPlayerEntity"),
    "notify": (Button, "NotifyEntity"),
    "number": (Number, "NumberEntity"),
    "select": (Select, "SelectEntity"),
    "switch": (Switch, "SwitchEntity"),
    "vacuum": (Vacuum, "StateVacuumEntity"),
    "valve": (Valve, "ValveEntity"),
    "water_heater": (WaterHeater, "WaterHeaterEntity"),
}


def entity_for(device: Device) -> Any:
    return _entity_class(device.entity_id.partition(".")[0])(device)


@cache
def _entity_class(domain: str) -> Any:
    model, name = MODELS[domain]
    module = import_module(f"homeassistant.components.{domain}")
    features = getattr(module, f"{name.removeprefix('State')}Feature", None)
    base = getattr(module, name)
    return type(base)(model.__name__, (model, base), {"features": features, "__module__": __name__})
