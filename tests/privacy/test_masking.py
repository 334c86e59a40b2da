"""What is masked, by name, by shape and by value, and what stays readable."""

import pytest

from hassay.privacy.classifier import holds_secret, is_secret
from hassay.privacy.credentials import mask_credentials
from hassay.privacy.masking import mask, mask_data, mask_diff, remember, without_private
from hassay.privacy.values import Known
from hassay.project.project import Project
from hassay.scenarios.capturing.sanitise import without_secrets
from support import findings, write

SECRET_KEYS = """password pwd pass wifi_psk noise_psk apiKey X-Api-Key local_key localkey bindkey
client_key network_key s2_access_control_key irk code usercode user_code alarm_code install_code
pin door_pin refresh_token client_secret webhook_id Authorization api_key_hex password2"""
ORDINARY_KEYS = """gpio_pin status_code country_code error_code translation_key code_format bypass
code_arm_required passive monkey keyboard pinned message token_type"""


@pytest.mark.parametrize("key", SECRET_KEYS.split())
def test_every_output_agrees_on_a_secret_key(key):
    assert mask_data({key: "48213"}) == {key: "***"}
    assert mask(f'{{"{key}": "48213"}}') == f'{{"{key}": ***}}'
    assert mask_credentials(f"  {key}: 48213") == f"  {key}: ***"
    assert without_secrets({key: "48213"}) == ({key: "**REDACTED**"}, [key])


def test_ordinary_keys_and_values_are_not_secret():
    assert [key for key in ORDINARY_KEYS.split() if is_secret(key, "48213")] == []
    ordinary = [("pin", 17), ("key", "KEY_VOLUMEUP"), ("code", "{{ x }}"), ("max_tokens", 150)]
    assert [pair for pair in ordinary if is_secret(*pair)] == []


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("sensor.car_latitude", "°N/S"),
        ("sensor.car_latitude", "N/A"),
        ("sensor.car_north", "N/S"),
        ("sensor.car_fix", "lat/lon"),
        ("sensor.car_fix", "deg/min/s"),
        ("sensor.car_current_north", None),
        ("sensor.solar_site_position_north", None),
        ("sensor.rain_location_north", None),
    ],
)
def test_a_coordinate_that_looks_a_little_like_a_reading_is_hidden(name, unit):
    given = {"entity_id": name, "state": "48.13743", "attributes": {"unit_of_measurement": unit}}
    assert mask_data(given)["state"] == "***"
    assert without_secrets(given)[0]["state"] == "48.0"


@pytest.mark.parametrize("unit", ["m/s", "km/h", "W/m²", "£/kWh", "µg/m³", "L/min", "A"])
def test_a_rate_or_a_current_named_for_a_bearing_is_kept(unit):
    traits = {"unit_of_measurement": unit}
    given = {"entity_id": "sensor.current_north", "state": "48.13743", "attributes": traits}
    assert without_secrets(given) == (given, [])


def test_which_entities_hold_a_secret():
    secret = "input_text.pin_front input_text.door_code_2 input_number.keypad sensor.wifi_password"
    ordinary = "input_text.note input_number.code_length sensor.error_code lock.pin light.key_light"
    assert list(filter(holds_secret, f"{secret} {ordinary}".split())) == secret.split()
    assert holds_secret("input_text.a", {"friendly_name": "Alarm PIN"})


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("rtsp://me:hunter2@cam/live", "rtsp://me:***@cam/live"),
        ("http://h/a?x=1&access_token=abc&y=2", "http://h/a?x=1&access_token=***&y=2"),
        ("https://h/w?key=abc&lat=51.5123&lon=-0.1234", "https://h/w?key=***&lat=***&lon=***"),
        ("http://h/api/webhook/front-door", "http://h/api/webhook/***"),
        ("https://h/bot123:AAb-c/send", "https://h/bot***/send"),
        ("https://h/services/T01/x8Yk2mQp01LsZ9", "https://h/services/T01/***"),
        ("curl -u me:pw -H 'X: Bearer abcdefgh1'", "curl -u *** -H 'X: Bearer ***'"),
        ("run --password abc --level 3", "run --password *** --level 3"),
        ("{{ code == '4821' }}", "{{ code == *** }}"),
        ("at 51.51234, -0.12345 now", "at ***, *** now"),
        ("status code: 500, [23.4567, 24.5678]", None),
        ("https://h/products/AGILE-FLEX-22-11-25/?page=2", None),
        ("authorization=This message lets you", None),
        ("{{ item_key == 'water_softener' }}", None),
    ],
)
def test_shapes(text, shown):
    assert mask(text) == (shown or text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('{"usercode": 739, "level": 739}', '{"usercode": ***, "level": 739}'),
        (
            '{"message": "739"} {"message": "It is 739 W"}',
            '{"message": "***"} {"message": "It is 739 W"}',
        ),
        ("data['message']. Got '739'", "data['message']. Got '***'"),
        ("Got '2026', 'kitchen' and 48213.0", "Got '***', '***' and ***.0"),
        (
            """script "A": false (message 739) {'a': 1} 2026""",
            """script "A": false (message ***) {'a': 1} ***""",
        ),
        ("input_text.note: 2026 -> 739", "input_text.note: *** -> 739"),
        ("took 'Zq7PLAN...token' or zq7plantedlongtoken", "took '***...***' or ***"),
        ('sensor.power: expected 739, actual "2026"', None),
        ("12:00:00  sensor.room: hall -> kitchen", None),
        ('{"brightness": 2026, "title": "In the kitchen"}', None),
        ("at 2026-06-15, a.yaml:2026, light.big_kitchen, 2026.12.2, 739 calls, 1482130", None),
    ],
)
def test_a_short_value_is_masked_only_where_it_is_the_secret(text, shown):
    remember([Known("739", "message"), Known("2026", "input_text.note"), Known("kitchen", "user")])
    remember([Known("48213"), Known("Zq7PLANTEDlongtoken")])
    assert mask(text) == (shown or text)


def test_a_secret_that_is_an_everyday_word_leaves_sentences_whole(tmp_path):
    files = {
        "configuration.yaml": "mqtt: {a: !secret a, b: !secret b, c: !secret c, d: light.kitchen}",
        "secrets.yaml": "a: home\nb: kitchen\nc: sunshine",
    }
    Project(write(tmp_path, files))
    assert mask("the home has no Kitchen light") == "the home has no Kitchen light"
    assert mask("got 'home' and 'kitchen' for sunshine") == "got '***' and '***' for ***"


def test_data_keeps_its_types_and_loses_coordinates():
    data = {"level": 3, "on": True, "lat": 51.5123, "gps": [51.5123, -0.12], "y": 48.858412}
    assert mask_data(data) == {**data, "lat": "***", "gps": ["***", "***"]}
    assert without_private(data) == {"level": 3, "on": True}


def test_a_diff_is_masked_by_keys_that_it_does_not_show():
    before = "a:\n  private_key: |\n    one1\n    two2\n    three3\n  level: 739\n"
    lines = ["-    three3", "+    four4", "   level: 739"]
    shown = mask_diff(lines, before, before.replace("three3", "four4"))
    assert shown == ["-    ***", "+    ***", "   level: 739"]


@pytest.mark.parametrize(
    "text",
    [
        "mqtt:\n  password: >\n    planted1\n   planted2: x\n",
        "mqtt:\n  local_key: planted1\n  local_key: planted2\n",
        "input_text:\n  a: {mode: password, initial: planted1, min: 1, min: 2}\n",
    ],
)
def test_a_finding_does_not_quote_an_inline_value(tmp_path, text):
    found = findings(write(tmp_path, {"configuration.yaml": text}), tiers=[0])
    assert found and "planted" not in str(found)
