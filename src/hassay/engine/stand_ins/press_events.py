"""The event that a device trigger waits for, where its integration renames the trigger's fields.

Each case follows `async_attach_trigger` in that integration's device_trigger.py.
"""

import re
from typing import Any

Data = dict[str, Any]


def awaited_event(config: Data) -> tuple[str, Data] | None:
    """Its type, and its data apart from the device's id."""
    domain, kind, which = config["domain"], config.get("type"), config.get("subtype")
    match domain:
        case "bthome" | "xiaomi_ble":
            name = f"{domain.removesuffix('_ble')}_ble_event"
            return name, {"event_class": kind, "event_type": which}
        case "hue":
            return "hue_event", {"type": kind, "subtype": which}
        case "lcn":
            return f"lcn_{kind}", _copied(config, "code level key action")
        case "lutron_caseta":
            return "lutron_caseta_button_event", {"action": kind, "button_type": which}
        case "netatmo":
            is_mode = kind == "therm_mode"
            return "netatmo_event", {"data": {"mode": which}} if is_mode else {"type": kind}
        case "rfxtrx":
            key = "Command" if kind == "command" else "Sensor Status"
            return "rfxtrx_event", {"values": {key: which}}
        case "shelly":
            channel = int(re.sub(r"\D", "", str(which)) or 1)
            return "shelly.click", {"click_type": kind, "channel": channel}
        case "zwave_js" if str(kind).startswith("event."):
            return _z_wave(config)
    return None


def _z_wave(config: Data) -> tuple[str, Data]:
    data = _copied(config, "command_class")
    if config["type"] == "event.notification.entry_control":
        return "zwave_js_notification", data | _copied(config, "event_type data_type")
    if config["type"] == "event.notification.notification":
        data |= _copied(config, "label event_label event", type="type.")
        return "zwave_js_notification", data
    data |= _copied(config, "property property_key endpoint", value_raw="value")
    return "zwave_js_value_notification", data


def _copied(config: Data, same: str, **renamed: str) -> Data:
    sources = {key: key for key in same.split()} | renamed
    return {key: config[at] for key, at in sources.items() if config.get(at) not in (None, "")}
