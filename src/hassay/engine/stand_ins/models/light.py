"""A light keeps one colour, in one mode. `LightEntity` derives the other forms."""

from collections.abc import Collection
from typing import Any

import voluptuous as vol
from homeassistant.util import color

from hassay.engine.stand_ins.model import Switch, attribute, number

# Each form's mode, and its white. Where several are given, the first that the light has counts.
_FORMS: dict[str, tuple[str, Any]] = {
    "color_temp_kelvin": ("color_temp", 4000),
    "rgbww_color": ("rgbww", (0, 0, 0, 255, 255)),
    "rgbw_color": ("rgbw", (0, 0, 0, 255)),
    "hs_color": ("hs", (0.0, 0.0)),
    "xy_color": ("xy", (0.323, 0.329)),
    "rgb_color": ("rgb", (255, 255, 255)),
}
# In order of preference, for a light whose colour nobody has set.
_EVERY_MODE = ("white", *(mode for mode, _ in _FORMS.values()))
_MODES = (*_EVERY_MODE, "brightness", "onoff")
_CONVERTED_TO = (
    "rgb_color",
    "rgbw_color",
    "rgbww_color",
    "hs_color",
    "xy_color",
    "color_temp_kelvin",
)


def _rgb(form: str, value: Any, limits: tuple[int, int]) -> Any:
    match form:
        case "color_temp_kelvin":
            return tuple(map(round, color.color_temperature_to_rgb(value)))
        case "rgbww_color":
            return color.color_rgbww_to_rgb(*value, *limits)
        case "rgbw_color":
            return color.color_rgbw_to_rgb(*value)
        case "hs_color":
            return color.color_hs_to_RGB(*value)
        case "xy_color":
            return color.color_xy_to_RGB(*value)
    return value


def _from_rgb(form: str, rgb: Any, limits: tuple[int, int]) -> Any:
    match form:
        case "color_temp_kelvin":
            kelvin = color.color_xy_to_temperature(*color.color_RGB_to_xy(*rgb))
            return min(max(kelvin, limits[0]), limits[1])
        case "rgbww_color":
            return color.color_rgb_to_rgbww(*rgb, *limits)
        case "rgbw_color":
            return color.color_rgb_to_rgbw(*rgb)
        case "hs_color":
            return color.color_RGB_to_hs(*rgb)
        case "xy_color":
            return color.color_RGB_to_xy(*rgb)
    return rgb


def _colour(form: str) -> Any:
    # A scene cannot restore a light that is in a colour mode and has no colour.
    return attribute(form, _FORMS[form][1])


class Light(Switch):
    withheld = frozenset({"brightness", "color_mode", "effect", *_FORMS})
    _listed_modes = attribute("supported_color_modes", (), Collection)
    effect = attribute("effect")
    effect_list = attribute("effect_list")
    min_color_temp_kelvin = number("min_color_temp_kelvin", 2000)
    max_color_temp_kelvin = number("max_color_temp_kelvin", 6535)
    color_temp_kelvin = _colour("color_temp_kelvin")
    rgbww_color = _colour("rgbww_color")
    rgbw_color = _colour("rgbw_color")
    hs_color = _colour("hs_color")
    xy_color = _colour("xy_color")
    rgb_color = _colour("rgb_color")

    @classmethod
    def members_for(cls, entity_class: type) -> dict[str, Any]:
        """Earlier releases show the temperature in mireds too."""
        has_mireds = hasattr(entity_class, "color_temp")
        return {"withheld": cls.withheld | {"color_temp"}} if has_mireds else {}

    @property
    def brightness(self) -> Any:
        return self.device.attributes.get("brightness", 255)

    @property
    def supported_color_modes(self) -> set[Any]:
        from homeassistant.components.light import ColorMode, filter_supported_color_modes

        listed = self._listed_modes
        modes = [mode for mode in _MODES if mode in listed]
        if "white" in modes and not {*modes} - {"white", "color_temp", "brightness", "onoff"}:
            modes.remove("white")  # which Home Assistant allows only beside a colour
        return filter_supported_color_modes(map(ColorMode, modes or _EVERY_MODE))

    @property
    def color_mode(self) -> Any:
        supported = {str(mode): mode for mode in self.supported_color_modes}
        wanted = str(self.device.attributes.get("color_mode"))
        return next(supported[mode] for mode in (wanted, *_MODES) if mode in supported)

    def shown(self) -> dict[str, Any]:
        return {"supported_color_modes": sorted(self.supported_color_modes), **super().shown()}

    def reconcile(self, before: str, given: Collection[str]) -> None:
        known = self.device.attributes
        if not self.is_on and known.get("brightness", 0) is None:
            del known["brightness"]  # that of any light that is off, and so no setting
        forms = [form for form in _FORMS if form in given and known.get(form) is not None]
        if not forms:
            return
        modes = [known["color_mode"]] if "color_mode" in given else []
        ranked = (
            *(form for form in forms if _FORMS[form][0] in modes),
            *(form for form in forms if _FORMS[form][0] in self.supported_color_modes),
            *forms,
        )
        self._take_colour(ranked[0], known[ranked[0]])

    def _take_colour(self, form: str, value: Any) -> None:
        """In a form that the light has."""
        from homeassistant.components.light import LIGHT_TURN_ON_SCHEMA

        try:
            value = vol.Schema(LIGHT_TURN_ON_SCHEMA)({form: value})[form]
        except vol.Invalid:
            raise ValueError(f"{value!r} is no {form}") from None
        self._forget_colour()
        usable = (f for f in (form, *_CONVERTED_TO) if _FORMS[f][0] in self.supported_color_modes)
        if kept := next(usable, None):
            limits = self.min_color_temp_kelvin, self.max_color_temp_kelvin
            colour = value if kept == form else _from_rgb(kept, _rgb(form, value, limits), limits)
            self.device.attributes |= {kept: colour, "color_mode": _FORMS[kept][0]}

    def _forget_colour(self) -> None:
        for form in _FORMS:
            self.device.attributes.pop(form, None)

    async def async_turn_on(self, **options: Any) -> None:
        sent = {str(key): value for key, value in options.items() if key in self.withheld}
        if "white" in options:
            self._forget_colour()
            sent |= {"color_mode": "white", "brightness": options["white"]}
        self.change("on", **{"brightness": self.brightness or 255, **sent})
