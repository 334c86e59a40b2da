"""One of each helper that a config flow makes, as the answers to its forms, and inputs for them."""

from datetime import date, timedelta

SOON, LATER, LAST = (str(date.today() + timedelta(days)) for days in (3, 4, 5))
HEAT, DAMP = "sensor.outside_temperature", "sensor.outside_humidity"
POWER, METER = "sensor.power_consumption", "sensor.carbon_dioxide"
WET, MOVING = "binary_sensor.basement_floor_wet", "binary_sensor.movement_backyard"
PHONE = "device_tracker.demo_paulus"
LAMP = "light.bed_light"

IS_ON = f"{{{{ is_state('{LAMP}', 'on') }}}}"
WARMTH = f"{{{{ states('{HEAT}') | float(0) }}}}"
ON, OFF = ([{"action": f"light.turn_{to}", "target": {"entity_id": LAMP}}] for to in ("on", "off"))
SWITCHED = {"turn_on": ON, "turn_off": OFF}


def either(lit, dark):
    return f"{{{{ {lit!r} if is_state('{LAMP}', 'on') else {dark!r} }}}}"


TEMPLATES = {
    "alarm_control_panel": {
        "value_template": either("armed_away", "disarmed"),
        "arm_away": ON,
        "disarm": OFF,
        "code_arm_required": False,
        "code_format": "no_code",
    },
    "binary_sensor": {"state": f"{{{{ states('{HEAT}') | float(0) > 20 }}}}"},
    "button": {"press": ON},
    "climate": {
        "hvac_modes": "{{ ['heat', 'off'] }}",
        "hvac_mode": either("heat", "off"),
        "set_hvac_mode": ON,
    },
    "cover": {"state": either("open", "closed"), "open_cover": ON, "close_cover": OFF},
    "device_tracker": {"in_zones": either(["zone.home"], [])},
    "event": {"event_type": either("lit", "dark"), "event_types": "{{ ['lit', 'dark'] }}"},
    "fan": {"state": IS_ON, **SWITCHED},
    "image": {"url": either("http://127.0.0.1/lit.png", "http://127.0.0.1/dark.png")},
    "light": {"state": IS_ON, **SWITCHED},
    "lock": {"state": IS_ON, "lock": ON, "unlock": OFF},
    "media_player": {"state": either("playing", "off"), **SWITCHED},
    "number": {"state": WARMTH, "min": -50, "max": 50, "step": 0.1, "set_value": ON},
    "select": {"state": either("a", "b"), "options": "{{ ['a', 'b'] }}", "select_option": OFF},
    "sensor": {"state": f"{{{{ states('{HEAT}') | float(0) * 2 }}}}", "unit_of_measurement": "W"},
    "switch": {"value_template": IS_ON, **SWITCHED},
    "update": {"installed_version": "1.0", "latest_version": either("2.0", "1.0")},
    "vacuum": {"state": either("cleaning", "docked"), "start": ON},
    "water_heater": {
        "operation_list": "{{ ['eco', 'off'] }}",
        "operation_mode": either("eco", "off"),
        "set_operation_mode": ON,
    },
    "weather": {"condition": either("sunny", "fog"), "humidity": "50", "temperature": WARMTH},
}
GROUPS = {
    "binary_sensor": {"entities": [WET, MOVING], "all": True},
    "button": {"entities": ["button.push"]},
    "calendar": {"entities": ["calendar.bins"]},
    "cover": {"entities": ["cover.garage_door", "cover.template_cover"]},
    "event": {"entities": ["event.template_event"]},
    "fan": {"entities": ["fan.living_room_fan", "fan.template_fan"]},
    "light": {"entities": ["light.ceiling_lights", "light.kitchen_lights"]},
    "lock": {"entities": ["lock.template_lock"]},
    "media_player": {"entities": ["media_player.template_media_player"]},
    "notify": {"entities": ["notify.notifier"]},
    "sensor": {"entities": [HEAT, "number.template_number"], "type": "sum"},
    "switch": {"entities": ["switch.ac", "switch.decorative_lights"]},
    "valve": {"entities": ["valve.orchard"]},
}
POINTS = [{"uncompensated_value": x, "compensated_value": 2 * x + 1} for x in (0, 10)]
TOLERANCES = {"cold_tolerance": 0.3, "hot_tolerance": 0.3}

# The domain, and what is entered in each form.
FLOWS = [
    ("local_calendar", [{"calendar_name": "Bins"}]),
    ("local_todo", [{"todo_list_name": "Chores"}]),
    *(
        (domain, [{"next_step_id": kind}, {"name": f"{domain} {kind}", **settings}])
        for domain, kinds in (("template", TEMPLATES), ("group", GROUPS))
        for kind, settings in kinds.items()
    ),
    (
        "bayesian",
        [
            {"name": "Flooded", "prior": 20, "probability_threshold": 50},
            {"next_step_id": "state"},
            {"name": "Wet", "entity_id": WET, "to_state": "on"}
            | {"prob_given_true": 90, "prob_given_false": 10},
        ],
    ),
    (
        "compensation",
        [{"name": "Corrected", "entity_id": HEAT}, {"polynomial_config": {"data_points": POINTS}}],
    ),
    (
        "derivative",
        [{"name": "Slope", "source": DAMP, "time_window": {"seconds": 0}, "unit_time": "s"}],
    ),
    (
        "filter",
        [{"name": "Capped", "entity_id": HEAT, "filter": "range"}, {"upper_bound": 22}],
    ),
    (
        "generic_hygrostat",
        [
            {"name": "Drier", "device_class": "dehumidifier", "target_sensor": DAMP}
            | {"humidifier": "fan.ceiling_fan", "dry_tolerance": 3, "wet_tolerance": 3}
        ],
    ),
    (
        "generic_thermostat",
        [
            {"name": "Heating", "ac_mode": False, "target_sensor": HEAT, **TOLERANCES}
            | {"heater": "switch.decorative_lights"},
            {"away_temp": 12},
        ],
    ),
    (
        "history_stats",
        [
            {"name": "Floods", "entity_id": WET, "type": "count"},
            {"state": ["on"]},
            {"start": "{{ as_datetime(1700000000) }}", "end": "{{ now() }}"},
        ],
    ),
    ("integration", [{"name": "Used", "source": POWER, "method": "left", "unit_time": "s"}]),
    ("min_max", [{"name": "Most", "entity_ids": [HEAT, "sensor.capped"], "type": "max"}]),
    (
        "mold_indicator",
        [
            {"name": "Mould", "indoor_humidity_sensor": DAMP, "calibration_factor": 2}
            | {"indoor_temp_sensor": "sensor.capped", "outdoor_temp_sensor": HEAT}
        ],
    ),
    ("random", [{"next_step_id": "sensor"}, {"name": "Die", "minimum": 4, "maximum": 4}]),
    (
        "statistics",
        [
            {"name": "Latest most", "entity_id": HEAT},
            {"state_characteristic": "value_max"},
            {"sampling_size": 2},
        ],
    ),
    ("switch_as_x", [{"entity_id": "switch.ac", "target_domain": "lock", "invert": True}]),
    ("threshold", [{"name": "Damp", "entity_id": DAMP, "upper": 70, "hysteresis": 2}]),
    ("tod", [{"name": "All day", "after_time": "00:00:00", "before_time": "00:00:00"}]),
    ("trend", [{"name": "Rising", "entity_id": HEAT}, {}]),
    (
        "utility_meter",
        [{"name": "Metered", "source": METER, "cycle": "none", "tariffs": ["day", "night"]}],
    ),
]
WHOLE_DAY = {"from": "00:00:00", "to": "24:00:00", "data": {"temp": 21}}
WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
STORED = {
    "person": {"name": "Sam", "device_trackers": [PHONE]},
    "zone": {"name": "Work", "latitude": 1, "longitude": 1, "radius": 200},
    "schedule": {"name": "Comfort", **{day: [WHOLE_DAY] for day in WEEK}},
}


def call(action, entity_id, **data):
    return {"action": action, "data": {"entity_id": entity_id, **data}}


# These bring what counts from the last change, or the last two, to the same start on both sides.
LEAD_IN = [
    {HEAT: "16", DAMP: "50", POWER: "0", METER: "60"},
    {HEAT: "17", DAMP: "55"},
    call("light.turn_on", LAMP),
    call("light.turn_off", LAMP),
]
INPUTS = [
    call("climate.set_temperature", "climate.heating", temperature=19, hvac_mode="heat"),
    call("humidifier.set_humidity", "humidifier.drier", humidity=60),
    call("humidifier.turn_on", "humidifier.drier"),
    {HEAT: "25", POWER: "10", METER: "64"},
    {DAMP: "73"},
    {DAMP: "69", POWER: "0"},
    {WET: "on"},
    {MOVING: "off"},
    {WET: "off", HEAT: "11"},
    call("select.select_option", "select.metered", option="night"),
    {METER: "70", WET: "on", DAMP: "40"},
    call("climate.set_preset_mode", "climate.heating", preset_mode="away"),
    call("climate.turn_off", "climate.heating"),
    call("utility_meter.reset", "select.metered"),
    call("switch.turn_on", "switch.template_switch"),
    call("cover.close_cover", "cover.template_cover"),
    call("lock.lock", "lock.group_lock"),
    call("select.select_option", "select.template_select", option="b"),
    call("button.press", "button.template_button"),
    call("alarm_control_panel.alarm_disarm", "alarm_control_panel.template_alarm_control_panel"),
    call("light.turn_off", "light.group_light"),
    call("lock.lock", "lock.ac"),
    call("switch.turn_off", "switch.group_switch"),
    call("button.press", "button.group_button"),
    call("notify.send_message", "notify.group_notify", message="Hello"),
    {"valve.orchard": "open"},
    {"valve.orchard": "closed"},
    {PHONE: "home"},
    {PHONE: "Work"},
    {PHONE: "not_home"},
    {HEAT: "unavailable", WET: "unavailable"},
    {HEAT: "21", WET: "off"},
    call("todo.add_item", "todo.chores", item="Milk", description="Oat"),
    call("todo.add_item", "todo.chores", item="Bread", due_date=SOON),
    call("todo.update_item", "todo.chores", item="Milk", status="completed"),
    call("todo.update_item", "todo.chores", item="Bread", rename="Rolls"),
]
INPUTS += [
    call("calendar.create_event", "calendar.bins", summary=summary, **details)
    for summary, details in {
        "Glass": {"start_date": LATER, "end_date": LAST, "location": "Kerb"},
        "Paper": {"start_date_time": f"{SOON} 08:00", "end_date_time": f"{SOON} 09:00"},
    }.items()
]
QUESTIONS = [
    call("todo.get_items", "todo.chores", status=["completed", "needs_action"]),
    *(
        call("calendar.get_events", name, start_date_time=SOON, duration={"days": 9})
        for name in ("calendar.bins", "calendar.group_calendar")
    ),
    call("schedule.get_schedule", "schedule.comfort"),
]
# The engine makes up its answers to these.
MADE_UP = [
    call("weather.get_forecasts", "weather.demo_weather_south", type="daily"),
    call("weather.get_forecasts", "weather.demo_weather_north", type="hourly"),
    call("weather.get_forecasts", "weather.demo_weather_north", type="twice_daily"),
    {"action": "conversation.process", "data": {"text": "turn on the bed light"}},
    {
        "action": "recorder.get_statistics",
        "data": {"start_time": SOON, "statistic_ids": [HEAT], "period": "day", "types": ["mean"]},
    },
]
