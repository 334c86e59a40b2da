"""Takes a device's events to its stand-in device triggers, as its integration would.

Each judgement is True, False, or None where the event may or may not be the awaited press.
"""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

from homeassistant.core import Event

from hassay.engine.stand_ins.press_events import awaited_event
from hassay.engine.stand_ins.triggers import ATTACHED
from hassay.ha.domains import names
from hassay.protocol.history import Remote, UnmatchedPress

Data = dict[str, Any]
# The events of these are codes, which a table for each model turns into buttons.
_CODED = {"zha_event": "zha", "deconz_event": "deconz", "hue_event": "hue"}
_TABLES = {"deconz": "deconz.device_trigger", "hue": "hue.v1.device_trigger"}
_NOT_FIELDS = names(
    "alias device_id discovery_id domain enabled id metadata note platform unique_id variables"
)
_NO_FIELDS = "the event does not hold the trigger's fields"


class Presses:
    def __init__(self, snapshot: Data) -> None:
        self._devices = {device["id"]: device for device in snapshot.get("devices") or ()}
        self.remotes: dict[str, list[Remote]] = {}  # by integration
        # Where each type of event was seen to hold each of a trigger's fields.
        self._keys: dict[tuple[str, str], str] = {}

    def fire(
        self, hass: Any, event_type: str, data: Data, button: Sequence[str] = ()
    ) -> list[UnmatchedPress]:
        """Fires the event and the triggers that it is for, at the loop's next turn.

        `button` is what the event is known to have been, and settles what would be in doubt.
        """
        event, device_id = Event(event_type, data), data.get("device_id")
        attached = [e for e in hass.data.get(ATTACHED, ()) if self._is_for(e[0], device_id)]
        configs = [config for config, _, _ in attached]
        judged = [self._judge(config, configs, event_type, data) for config in configs]
        for at, config in enumerate(configs):
            if button and judged[at][0] is None and _fields(config).keys() <= {"type", "subtype"}:
                judged[at] = _button(config) == tuple(button), ""
        is_known = any(is_press for is_press, _ in judged)
        hass.loop.call_soon(lambda: hass.bus.async_fire(event_type, data, context=event.context))
        unmatched = []
        for (config, job, own), (is_press, why) in zip(attached, judged, strict=True):
            if is_press:
                told = {
                    "platform": "device",
                    "event": event,
                    "description": f"event '{event_type}'",
                }
                variables = {"trigger": {**own, **told}}
                hass.loop.call_soon(hass.async_run_hass_job, job, variables, event.context)
            elif is_press is None and not is_known:
                unmatched.append(
                    UnmatchedPress(event_type=event_type, device_id=config["device_id"], why=why)
                )
        return [press for at, press in enumerate(unmatched) if press not in unmatched[:at]]

    def _is_for(self, config: Data, device_id: object) -> bool:
        if config.get("platform") != "device":
            return False
        own = config["device_id"]
        return device_id in (own, *self._devices.get(own, {}).get("split_ids", ()))

    def _judge(
        self, config: Data, siblings: list[Data], event_type: str, data: Data
    ) -> tuple[bool | None, str]:
        fields = _fields(config)
        is_coded = _CODED.get(event_type) == config["domain"]
        if is_coded and not fields.keys() <= data.keys():
            is_press, why = self._by_table(config, siblings, data)
            if is_press is None and set(map(str, fields.values())) <= set(_values(data).values()):
                return True, ""
            return is_press, why
        if awaited := awaited_event(config):
            return event_type == awaited[0] and _holds(data, awaited[1]) is True, ""
        if config["domain"] in _CODED.values() and not is_coded:
            return False, ""
        found = self._by_fields(fields, event_type, data)
        others = (other for other in map(_fields, siblings) if other != fields)
        rivals = (o for o in others if o.keys() == fields.keys())
        if found and any(self._by_fields(rival, event_type, data) for rival in rivals):
            return None, "the event fits more than one of its buttons"
        if found:
            self._keys |= {(event_type, field): key for field, key in found.items()}
        return (None if found is None else bool(found)), _NO_FIELDS

    def _by_fields(self, fields: Data, event_type: str, data: Data) -> dict[str, str] | None:
        """The key that holds each field: none if one differs, and None if one is not there."""
        values = _values(data)
        found = {field: self._keys.get((event_type, field), field) for field in fields}
        found = {field: key for field, key in found.items() if key in values}
        if any(values[key] != str(fields[field]) for field, key in found.items()):
            return {}
        for field in sorted(fields.keys() - found.keys()):
            wanted = str(fields[field])
            free = {key: text for key, text in values.items() if key not in found.values()}
            if wanted.isdigit():  # a button's number must not be taken for some other number
                free = {key: text for key, text in free.items() if text.isdigit()}
                free = free if len(free) == 1 else {}
            if (key := next((key for key in free if free[key] == wanted), None)) is None:
                return None
            found[field] = key
        return found or None

    def _by_table(self, config: Data, siblings: list[Data], data: Data) -> tuple[bool | None, str]:
        """With no model to go by, every model that has these triggers must agree."""
        domain, device = config["domain"], self._devices.get(config["device_id"], {})
        if _button(config) == ("device_offline", "device_offline"):  # every ZHA device has it
            return data.get("device_event_type") == "device_offline", ""
        try:
            remotes = self._remotes_of(domain)
        except ImportError as error:
            return None, f"the buttons of {domain} could not be loaded ({error})"
        if not remotes:
            return None, f"the buttons of {domain} are not at hand"
        if model := device.get("model"):
            remotes = _of_model(remotes, device.get("manufacturer"), model)
        else:
            used = {_button(other) for other in siblings} - {("device_offline", "device_offline")}
            remotes = [r for r in remotes if used <= {(b[0], b[1]) for b in r["buttons"]}]
        if not remotes:
            return None, f"the buttons of {model or 'such a remote'} are not known"
        if not any(_button(config) == (b[0], b[1]) for r in remotes for b in r["buttons"]):
            return None, f"{model} is not known to have the button {' '.join(_button(config))}"
        verdicts = {
            None if buttons is None else _button(config) in buttons
            for remote in remotes
            if (buttons := _pressed(remote, data)) != set()
        }
        if len(verdicts) > 1 or None in verdicts or not (verdicts or model):
            why = "the event fits more than one of its buttons"
            return None, why if model else "a snapshot must give the device's model"
        return any(verdicts), ""

    def _remotes_of(self, domain: str) -> list[Remote]:
        if domain not in self.remotes and domain in _TABLES:
            tables = import_module(f"homeassistant.components.{_TABLES[domain]}").REMOTES
            self.remotes[domain] = [
                Remote(
                    models=[(None, model)], buttons=[(*key, data) for key, data in table.items()]
                )
                for model, table in tables.items()
            ]
        return self.remotes.get(domain, [])


def _fields(config: Data) -> Data:
    return {key: value for key, value in config.items() if key not in _NOT_FIELDS}


def _button(config: Data) -> tuple[str, str]:
    return str(config.get("type")), str(config.get("subtype"))


def _of_model(remotes: list[Remote], maker: str | None, model: str) -> list[Remote]:
    """Many makers share a model's name, each with codes of its own."""
    for wanted in ((maker, model), (None, model), (maker, None)):
        if found := [remote for remote in remotes if wanted in map(tuple, remote["models"])]:
            return found
    return [remote for remote in remotes if any(name == model for _, name in remote["models"])]


def _pressed(remote: Remote, data: Data) -> set[tuple[str, str]] | None:
    """Events have gained and lost fields with time, so one that fits a single button will do."""
    judged = {(kind, which): _holds(data, code) for kind, which, code in remote["buttons"]}
    if exact := {button for button, fits in judged.items() if fits}:
        return exact
    near = {
        (kind, which)
        for kind, which, code in remote["buttons"]
        if judged[kind, which] is None and "command" in code and "command" in data
    }
    return near if len(near) < 2 else None


def _holds(data: Data, wanted: Data) -> bool | None:
    """As an event trigger compares its data, but None if some is lacking and none differs."""
    answers = {
        None
        if key not in data
        else _holds(data[key], value)
        if isinstance(value, dict) and isinstance(data[key], dict)
        else data[key] == value
        for key, value in wanted.items()
    }
    return False if False in answers else None if None in answers else True


def _values(data: Data) -> dict[str, str]:
    def flat(holder: Data, prefix: str) -> Iterator[tuple[str, str]]:
        for key, value in holder.items():
            if isinstance(value, dict):
                yield from flat(value, f"{prefix}{key}.")
            elif key != "device_id":
                yield f"{prefix}{key}", str(value)

    return dict(flat(data, ""))
