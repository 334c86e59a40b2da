"""How each kind of device answers commands. A domain's classes are imported only if it is used."""

from functools import cache
from importlib import import_module
from typing import Any

from hassay.engine.stand_ins.device import Device
from hassay.engine.stand_ins.model import Model, Switch
from hassay.engine.stand_ins.models.air import Climate, Fan, Humidifier, WaterHeater
from hassay.engine.stand_ins.models.calendar import Calendar
from hassay.engine.stand_ins.models.light import Light
from hassay.engine.stand_ins.models.media import MediaPlayer, Remote, Siren
from hassay.engine.stand_ins.models.moving import AlarmControlPanel, Cover, Lock, Valve
from hassay.engine.stand_ins.models.robots import LawnMower, Vacuum
from hassay.engine.stand_ins.models.todo import TodoList
from hassay.engine.stand_ins.models.update import Update
from hassay.engine.stand_ins.models.values import Button, Moment, Number, Select, Text
from hassay.engine.stand_ins.models.weather import Weather

MODELS: dict[str, tuple[type[Model], str]] = {
    "alarm_control_panel": (AlarmControlPanel, "AlarmControlPanelEntity"),
    "button": (Button, "ButtonEntity"),
    "calendar": (Calendar, "CalendarEntity"),
    "climate": (Climate, "ClimateEntity"),
    "cover": (Cover, "CoverEntity"),
    "date": (Moment, "DateEntity"),
    "datetime": (Moment, "DateTimeEntity"),
    "fan": (Fan, "FanEntity"),
    "humidifier": (Humidifier, "HumidifierEntity"),
    "lawn_mower": (LawnMower, "LawnMowerEntity"),
    "light": (Light, "LightEntity"),
    "lock": (Lock, "LockEntity"),
    "media_player": (MediaPlayer, "MediaPlayerEntity"),
    "notify": (Button, "NotifyEntity"),
    "number": (Number, "NumberEntity"),
    "remote": (Remote, "RemoteEntity"),
    "select": (Select, "SelectEntity"),
    "siren": (Siren, "SirenEntity"),
    "switch": (Switch, "SwitchEntity"),
    "text": (Text, "TextEntity"),
    "time": (Moment, "TimeEntity"),
    "todo": (TodoList, "TodoListEntity"),
    "update": (Update, "UpdateEntity"),
    "vacuum": (Vacuum, "StateVacuumEntity"),
    "valve": (Valve, "ValveEntity"),
    "water_heater": (WaterHeater, "WaterHeaterEntity"),
    "weather": (Weather, "WeatherEntity"),
}


def entity_for(device: Device) -> Any:
    return _entity_class(device.entity_id.partition(".")[0])(device)


@cache
def _entity_class(domain: str) -> Any:
    model, name = MODELS[domain]
    module = import_module(f"homeassistant.components.{domain}")
    features = getattr(module, f"{name.removeprefix('State')}Feature", None)
    base = getattr(module, name)
    members = {"features": features, "__module__": __name__, **model.members_for(base)}
    return type(base)(model.__name__, (model, base), members)
