"""The state of one stand-in, which outlives a restart of Home Assistant as a real device does."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from homeassistant.core_config import DATA_CUSTOMIZE
from homeassistant.helpers import entity_registry

from hassay.engine.errors import RequestError
from hassay.engine.stand_ins import plain
from hassay.engine.stand_ins.motion import Drive
from hassay.ha.domains import names
from hassay.protocol import StandIn

# What `Entity` writes of any entity, available or not.
_LABELS = names(
    """assumed_state attribution device_class entity_picture friendly_name group_entities icon
    restored supported_features unit_of_measurement"""
)


class Device:
    """`attributes` is all that it knows. What it shows of that depends on its state."""

    hass: Any

    def __init__(self, entity_id: str, described: StandIn) -> None:
        self.entity_id = entity_id
        self.state = described["state"]
        self.attributes = dict(described["attributes"])
        self.is_invented = described["invented"]
        self.is_held = False  # deaf to commands while the home starts
        self.model: Any = None  # its entity in this life of Home Assistant, if its domain has one
        self.drive: Drive | None = None
        self.memory: dict[str, Any] = {}  # what no attribute shows, such as the mode before `off`

    def change(self, state: Any = None, context: Any = None, /, **attributes: Any) -> None:
        """A change from outside, which ends a movement that it contradicts."""
        self._interrupt(state, attributes)
        self.report(state, context, attributes)

    def give(self, state: str | None, attributes: dict[str, Any]) -> None:
        """A test's change. With no state, a position, a speed or a version implies one."""
        self._interrupt(state, attributes)
        with self._reporting(None):
            self._take(state, attributes)
            if state is None and self.model and self.model.available:
                self._take(self.model.implied_state(attributes.keys()), {}, attributes.keys())
            if self.model:
                self.model.was_given(attributes.keys())

    def report(self, state: Any, context: Any, attributes: dict[str, Any]) -> None:
        """A change of the device's own making."""
        with self._reporting(context):
            self._take(state, attributes)

    def behave(self, travel: float | None, jam: bool | None) -> None:
        """Sets the seconds that a whole movement takes, and whether it fails. None keeps either."""
        if self.drive is None:
            raise RequestError(
                f"{self.entity_id} cannot travel or jam: "
                "only a cover, a valve, a lock or an alarm panel can",
                self.entity_id,
            )
        if travel is not None:
            self.drive.travel = travel
        if jam is not None:
            self.drive.is_jammed = jam

    def obey(self, action: str, data: dict[str, Any], context: Any) -> None:
        """What an action plainly does, in a domain that has no model. A model is warned."""
        if self.state == "unavailable":
            return
        if self.model:
            self.model.anticipate(action, data)
        elif not self.is_held and (
            result := plain.result_of(self.entity_id, self.state, action, data)
        ):
            self.report(result[0], context, result[1])

    def _interrupt(self, state: Any, attributes: dict[str, Any]) -> None:
        if self.drive and (state not in (None, self.state) or "current_position" in attributes):
            self.drive.interrupt()

    def _take(self, state: Any, attributes: dict[str, Any], given: Collection[str] = ()) -> None:
        before = self.state
        if state is not None:
            self.state = str(state)
        self.attributes.update(attributes)
        if self.model:
            self.model.reconcile(before, {*attributes, *given})

    @contextmanager
    def _reporting(self, context: Any) -> Iterator[None]:
        """Writes the state once changed, unless the entity class cannot take the attributes."""
        before = self.state, dict(self.attributes)
        try:
            yield
            shown = self._shown()
        except ValueError as error:
            self.state, self.attributes = before
            raise RequestError(f"{self.entity_id}: {error}", self.entity_id) from None
        self.hass.states.async_set(self.entity_id, self.state, shown, context=context)

    def _shown(self) -> dict[str, Any]:
        shown = self.model.shown() if self.model else self.attributes
        if self.state == "unavailable":
            entry = entity_registry.async_get(self.hass).async_get(self.entity_id)
            model = self.model
            own = model.capability_attributes if model else plain.capabilities_of(self.entity_id)
            kept = {*_LABELS, *(own or ()), *((entry and entry.capabilities) or ())}
            shown = {key: value for key, value in shown.items() if key in kept}
        customised = self.hass.data.get(DATA_CUSTOMIZE)
        return {**shown, **customised.get(self.entity_id)} if customised else shown
