"""Vacuums and lawn mowers. One that is sent home stays `returning` until a test docks it."""

from types import SimpleNamespace
from typing import Any

from hassay.engine.stand_ins.model import Model, attribute, becomes, choices


class _EveryArea:
    """A snapshot does not say which rooms a vacuum has mapped."""

    def get(self, area_id: str) -> list[str]:
        return [area_id]


class Vacuum(Model):
    fan_speed_list = choices("fan_speed_list")
    battery_icon = attribute("battery_icon")
    async_start = async_clean_spot = async_clean_segments = becomes("cleaning")
    async_stop = becomes("idle")
    async_locate = async_send_command = becomes(None)
    async_return_to_base = becomes("returning")
    registry_entry: Any

    def attach(self) -> None:
        options = {"vacuum": {"area_mapping": _EveryArea()}}
        self.registry_entry = SimpleNamespace(options=options, disabled=False, disabled_by=None)
        super().attach()

    async def async_pause(self) -> None:
        self.change(None if self.device.state in ("docked", "idle") else "paused")

    async def async_set_fan_speed(self, fan_speed: str, **options: Any) -> None:
        if fan_speed in self.fan_speed_list:
            self.change(fan_speed=fan_speed)

    def _report_deprecated_battery_feature(self) -> None:
        """That is for the device's integration to mend, not the home."""


class LawnMower(Model):
    async_start_mowing = becomes("mowing")
    async_pause = becomes("paused")
    async_stop = becomes("idle")
    async_dock = becomes("returning")
