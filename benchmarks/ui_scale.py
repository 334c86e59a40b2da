"""`hassay check` on a folder with 5,000 entities and 300 UI helpers, beside one a tenth the size.

It is timed in processor seconds, of all the processes that a check starts.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measuring import HASSAY, VERSION, expecting, measure
from targets import judged

ENTITIES, HELPERS = 5000, 300


def run() -> bool:
    costs = []
    for share in (10, 1):
        with TemporaryDirectory() as folder:
            _write(Path(folder), ENTITIES // share, HELPERS // share)
            cost = expecting("Read the home from .storage", measure([*HASSAY, "check", folder]))
        costs.append(expecting("tiers: 0, 1, 2, 3, 4", expecting("Passed", cost)))
        size = f"{ENTITIES // share:,} entities, {HELPERS // share} helpers"
        print(f"{size}: {cost.processor:.1f} s of processor, {cost.megabytes:.0f} MB")
    return judged("ten times the home", costs[1].processor / costs[0].processor, most=12)


def _helper(number: int, sensors: list[str]) -> tuple[str, str, dict[str, Any]]:
    """Its entity's domain, its integration and its options."""
    source, other = sensors[number], sensors[-number - 1]
    state = f"{{{{ states('{source}') | float(0) + states('{other}') | float(0) }}}}"
    meter = {"cycle": "daily", "offset": 0, "tariffs": [], "periodically_resetting": True}
    meter |= {"delta_values": False, "net_consumption": False}
    limits = {"upper": 5, "lower": None, "hysteresis": 0}
    kinds: list[tuple[str, str, dict[str, Any]]] = [
        ("sensor", "template", {"template_type": "sensor", "state": state}),
        ("sensor", "group", {"group_type": "sensor", "entities": [source, other], "type": "max"}),
        ("binary_sensor", "threshold", {"entity_id": source, **limits}),
        ("sensor", "utility_meter", {"source": source, **meter}),
        ("binary_sensor", "tod", {"after_time": "22:00:00", "before_time": "06:00:00"}),
    ]
    return kinds[number % len(kinds)]


def _write(folder: Path, size: int, helpers: int) -> None:
    """With a device for every five entities, a card for every ten, and an automation a helper."""
    names = [f"{('sensor', 'light')[n % 2]}.thing_{n}" for n in range(size - helpers)]
    entities = [
        {"entity_id": name, "platform": "hub", "unique_id": name, "config_entry_id": "HUB"}
        | {"device_id": f"{n // 5:032x}", "original_name": f"Thing {n}"}
        for n, name in enumerate(names)
    ]
    entries: list[dict[str, Any]] = [{"entry_id": "HUB", "domain": "hub"}]
    automations = []
    for n in range(helpers):
        domain, kind, options = _helper(n, names[::2])
        own, title, entity_id = f"ENTRY{n}", f"Helper {n}", f"{domain}.helper_{n}"
        options |= {"name": title} | ({"hide_members": False} if kind == "group" else {})
        entries.append({"entry_id": own, "domain": kind, "title": title, "options": options})
        entities.append(
            {"entity_id": entity_id, "platform": kind, "unique_id": own, "config_entry_id": own}
        )
        trigger = {"trigger": "state", "entity_id": entity_id}
        action = {"action": "light.turn_on", "target": {"entity_id": names[2 * n + 1]}}
        automations.append({"id": own, "alias": title, "triggers": [trigger], "actions": [action]})
    cards = [{"type": "tile", "entity": name} for name in names[::10]]
    stores = {
        "core.config": {"time_zone": "Europe/London", "latitude": 51.5, "longitude": -0.1},
        "core.config_entries": {"entries": entries},
        "core.entity_registry": {
            "entities": [{"id": f"{n:032x}", **entity} for n, entity in enumerate(entities)]
        },
        "core.device_registry": {
            "devices": [{"id": f"{n:032x}", "name": f"Device {n}"} for n in range(size // 5)]
        },
        "core.restore_state": [
            {"state": {"entity_id": name, "state": "1", "attributes": {"history": [1, 2, 3]}}}
            for name in names[::2]
        ],
        "lovelace": {"config": {"views": [{"cards": cards}]}},
    }
    (folder / ".storage").mkdir()
    for name, data in stores.items():
        (folder / ".storage" / name).write_text(json.dumps({"data": data}))
    (folder / ".HA_VERSION").write_text(VERSION)
    (folder / "configuration.yaml").write_text(json.dumps({"automation": automations}, indent=2))
