"""An update entity, whose state `UpdateEntity` works out from the versions."""

from collections.abc import Collection
from typing import Any

from hassay.engine.stand_ins.model import Model, attribute, number

# A snapshot has the state and no versions. These agree with the state, and are never shown.
_INSTALLED, _LATEST = "the installed version", "the latest version"
_VERSIONS = ("installed_version", "latest_version")


class Update(Model):
    withheld = ("skipped_version",)
    installed_version = attribute("installed_version", _INSTALLED, str)
    auto_update = attribute("auto_update", False)
    in_progress = attribute("in_progress", False)
    display_precision = number("display_precision", 0)
    state: Any

    @property
    def latest_version(self) -> str:
        known = self.device.attributes
        is_current = self.device.state == "off" and not known.get("skipped_version")
        return str(
            known.get("latest_version") or (self.installed_version if is_current else _LATEST)
        )

    # The entity class's own field, kept in the device so that it outlives a restart.
    @property
    def _UpdateEntity__skipped_version(self) -> Any:
        return self.device.attributes.get("skipped_version")

    @_UpdateEntity__skipped_version.setter
    def _UpdateEntity__skipped_version(self, version: Any) -> None:
        self.device.attributes["skipped_version"] = version

    def version_is_newer(self, latest: str, installed: str) -> bool:
        is_unknown = latest == _LATEST or installed == _INSTALLED
        return is_unknown or super().version_is_newer(latest, installed)  # type: ignore[misc]

    def shown(self) -> dict[str, Any]:
        shown = super().shown()
        return {k: None if v in (_INSTALLED, _LATEST) else v for k, v in shown.items()}

    def reconcile(self, before: str, given: Collection[str]) -> None:
        known, state = self.device.attributes, self.device.state
        if state == before or state == self.state or any(key in given for key in _VERSIONS):
            return
        if state == "off":
            known["installed_version"] = known.get("latest_version")
        elif state == "on" and not known.pop("skipped_version", None):
            known["latest_version"] = None

    def implied_state(self, given: Collection[str]) -> str | None:
        return self.state if any(key in given for key in _VERSIONS) else None

    async def async_install(self, version: str | None, backup: bool, **options: Any) -> None:
        known = self.device.attributes
        known["installed_version"] = version or known.get("latest_version")
        if not known.get("latest_version"):
            known["skipped_version"] = None
            self.device.state = "off"

    async def async_clear_skipped(self) -> None:
        if self.device.attributes.pop("skipped_version", None):
            self.device.state = "on"  # unless the versions say otherwise
        self._async_write_ha_state()

    def _async_write_ha_state(self) -> None:
        self.change(self.state)
