"""A snapshot with helpers, people and zones that were made in the UI."""

from support import write

SOURCE_ID = "5" * 32
ON = [{"action": "light.turn_on", "target": {"entity_id": "light.a"}}]
METER = {"source": "sensor.energy", "cycle": "daily", "offset": 0, "tariffs": []}
METER |= dict.fromkeys(("net_consumption", "delta_values"), False)
HEATING = {"heater": "switch.a", "target_sensor": "sensor.t", "ac_mode": False}
HEATING |= {"cold_tolerance": 0.3, "hot_tolerance": 0.3}


def template(kind, **options):
    return "template", {"template_type": kind, **options}, {}


# By entity id: the domain, the options, and the rest of the entry.
HELPERS = {
    "binary_sensor.dark": template("binary_sensor", state="{{ states('sensor.lux') | int < 30 }}"),
    "image.map": template("image", url="http://127.0.0.1/{{ states('sensor.lux') }}.png"),
    "button.lamp": template("button", press=ON),
    "binary_sensor.warm": (
        "threshold",
        {"entity_id": SOURCE_ID, "upper": 20, "lower": None, "hysteresis": 0},
        {},
    ),
    "binary_sensor.night": ("tod", {"after_time": "23:00:00", "before_time": "06:00:00"}, {}),
    "sensor.daily": ("utility_meter", METER, {"version": 1, "minor_version": 1}),
    "climate.den": ("generic_thermostat", HEATING, {}),
    "fan.b": ("switch_as_x", {"entity_id": "switch.b", "target_domain": "fan"}, {"version": 1}),
    "sensor.lit": (
        "history_stats",
        {"entity_id": "light.a", "state": ["on"], "type": "time"}
        | {"start": "{{ today_at() }}", "end": "{{ now() }}"},
        {},
    ),
    "sensor.partial": ("utility_meter", {"source": "sensor.energy"}, {"partial": True}),
    "tts.unheard_of": template("tts"),
    "sensor.newer": ("template", {"template_type": "sensor", "state": "1"}, {"version": 99}),
}
STATES = {
    "sensor.lux": "200",
    "sensor.t": "22",
    "sensor.energy": "100",
    "sensor.daily": "2.5",
    "light.a": "off",
    "switch.a": "off",
    "switch.b": "off",
    "climate.den": "heat",
    "sensor.partial": "7",
    "sensor.newer": "7",
    "device_tracker.phone": "home",
    "device_tracker.watch": "home",
    "device_tracker.silent": "unknown",
    **dict.fromkeys(("person.sam", "person.kim", "person.guest"), "home"),
    **dict.fromkeys(("zone.work", "zone.gym"), "0"),
    **dict.fromkeys(("schedule.heat", "schedule.hidden"), "off"),
}
ATTRIBUTES = {
    "climate.den": {"temperature": 19},
    **{f"device_tracker.{name}": {"source_type": "gps"} for name in ("phone", "watch")},
}
STORED = {
    "person": [
        {"id": "sam", "device_trackers": ["device_tracker.phone", "device_tracker.watch"]},
        {"id": "kim", "device_trackers": ["device_tracker.silent"]},
        {"id": "guest", "device_trackers": []},
    ],
    "zone": [{"id": "work", "name": "Work"}, {"id": "gym", "name": "Gym"}],
    "schedule": [
        {"id": "heat", "monday": [{"from": "13:00:00", "to": "14:00:00", "data": {"temp": 21}}]},
        {"id": "hidden", "partial": True},
    ],
}
CONFIGURATION = """
automation:
  - triggers: {trigger: state, entity_id: binary_sensor.dark, to: "on"}
    actions: {action: light.turn_on, entity_id: light.a}
  - triggers: {trigger: zone, entity_id: person.sam, zone: zone.work, event: enter}
    actions: {action: switch.turn_on, entity_id: switch.b}
  - triggers: {trigger: numeric_state, entity_id: sensor.partial, above: 100}
    actions: {action: switch.turn_on, entity_id: switch.a}
"""


def home(folder, helpers=HELPERS, **files):
    entities = [{"entity_id": "sensor.t", "platform": "demo", "id": SOURCE_ID}]
    entries = []
    for number, (entity_id, (domain, options, rest)) in enumerate(helpers.items()):
        entry_id, title = f"ENTRY{number}", f"Helper {entity_id.partition('.')[2]}"
        own = {"unique_id": entry_id, "config_entry_id": entry_id}
        entities.append({"entity_id": entity_id, "platform": domain, **own})
        entry = {"entry_id": entry_id, "domain": domain, "title": title}
        entries.append({**entry, "options": {"name": title, **options}, **rest})
    for domain, items in STORED.items():
        entities += [
            {"entity_id": f"{domain}.{item['id']}", "platform": domain, "unique_id": item["id"]}
            for item in items
        ]
    snapshot = {
        "format": 1,
        "config": {"time_zone": "Europe/London", "latitude": 51, "longitude": 0},
        "states": [
            {"entity_id": name, "state": state, "attributes": ATTRIBUTES.get(name, {})}
            for name, state in STATES.items()
        ],
        "entities": entities,
        "helpers": STORED,
        "helper_entries": entries,
    }
    own = {"configuration.yaml": CONFIGURATION, "tests/fixtures/snapshot.json": snapshot}
    return write(folder, own | {f"tests/{name}.test.yaml": text for name, text in files.items()})
