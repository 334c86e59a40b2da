"""hassay.toml's [energy]: which entities stand for the simulated battery."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from hassay.base.models import Strict
from hassay.ha.domains import ENTITY_ID


def _one_entity(text: str) -> str:
    if not ENTITY_ID.fullmatch(entity_id := text.strip().lower()):
        raise ValueError(f"{text!r} is not an entity id, such as sensor.battery_level")
    return entity_id


_Entity = Annotated[str, AfterValidator(_one_entity)]
Mode = Literal[
    "self_consumption", "no_discharge", "no_charge", "idle", "charge", "discharge", "power"
]


class Sensors(Strict):
    battery_percent: _Entity | None = None
    stored_energy: _Entity | None = None
    capacity_energy: _Entity | None = None
    battery_power: _Entity | None = None
    grid_power: _Entity | None = None
    load_power: _Entity | None = None
    pv_power: _Entity | None = None
    pv_energy_ahead: _Entity | None = None
    import_price: _Entity | None = None
    export_price: _Entity | None = None
    carbon_intensity: _Entity | None = None


class Controls(Strict):
    mode: _Entity | None = None
    modes: dict[str, Mode] = Field(default={})
    battery_power: _Entity | None = None
    positive_power: Literal["discharge", "charge"] = "discharge"
    rate: _Entity | None = None
    target_percent: _Entity | None = None
    pv_limit: _Entity | None = None

    @model_validator(mode="after")
    def _can_steer(self) -> Self:
        if not (self.mode or self.battery_power):
            raise ValueError("give mode or battery_power, or nothing steers the battery")
        if bool(self.mode) != bool(self.modes):
            raise ValueError("mode and modes go together")
        if "power" in self.modes.values() and not self.battery_power:
            raise ValueError("the mode power needs battery_power")
        return self

    @property
    def entity_ids(self) -> list[str]:
        named = (self.mode, self.battery_power, self.rate, self.target_percent, self.pv_limit)
        return [entity for entity in named if entity]


class Energy(Strict):
    sensors: Sensors = Field(default_factory=Sensors)
    controls: Controls
    units: dict[_Entity, str] = Field(default={})

    @property
    def entity_ids(self) -> list[str]:
        return [entity for _, entity in self.sensors if entity] + self.controls.entity_ids

    @model_validator(mode="after")
    def _one_role_each(self) -> Self:
        for entity in self.entity_ids:
            if self.entity_ids.count(entity) > 1:
                raise ValueError(f"{entity} has two roles")
        return self
