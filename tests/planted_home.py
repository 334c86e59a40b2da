"""A home with a private value of each kind in each place, all of them made from a seed."""

import base64
import hashlib
import random
import re
import string

from support import LATEST

CONFIGURATION = """\
homeassistant:
  time_zone: Europe/London
  latitude: <home_latitude>
  longitude: -1.2
automation: !include automations.yaml
input_boolean:
  lamp:
  quiet:
input_datetime:
  spain: {has_date: true}
input_text:
  note:
  alarm_pin:
  hidden: {mode: password, initial: <initial>}
input_number:
  broken: {min: !secret phrase, max: 5}
  level: {min: 0, max: 100}
rest_command:
  ring: {url: "https://example.invalid/ring/<path_token>?appid=<query_token>", odd: 1}
  open: {url: "https://me:<url_password>@example.invalid/", local_key: <device_key>}
  block:
    url: https://example.invalid/
    password: >-
      <block>
    bindkey: <bind_key>
    bindkey: <repeated_key>
template:
  - binary_sensor:
      - name: Calm
        unique_id: calm
        state: "{{ is_state('device_tracker.phone', 'not_home') }}"
  - sensor:
      - name: Digest
        unique_id: digest
        variables: {t: !secret token}
        state: "{{ t | md5 }}"
script:
  tell:
    fields: {what: {selector: {text: }}}
    sequence:
      - action: notify.me
        data: {message: "{{ what | reverse }} {{ states('input_text.note')[4:14] }}"}
"""
AUTOMATIONS = """\
- id: open
  alias: Open
  triggers: [{trigger: state, entity_id: device_tracker.phone, to: home<hold>}]
  variables: {t: !secret token, p: !secret phone, s: !secret short}
  actions:
    - {action: lock.unlock, target: {entity_id: lock.front}, data: {code: "<inline_code>"}}
    - {action: notify.me, data: {message: !secret short, data: {usercode: !secret pin}}}
    - action: notify.me
      data:
        title: "Use {{ s }} and {{ states('input_text.alarm_pin') }}"
        message: >-
          {{ t | base64_encode }} {{ t | upper }} {{ p | int + 7 }}
          {{ states('input_text.hidden') }} {{ state_attr('device_tracker.phone', 'latitude') }}
    - action: input_text.set_value
      target: {entity_id: input_text.note}
      data: {value: "{{ t | sha1 }}"}
    - {action: script.tell, data: {what: "{{ t }}"}}
- id: raises
  alias: Raises
  triggers: [{trigger: webhook, webhook_id: <webhook>}, {trigger: state, entity_id: sensor.power}]
  variables: {t: !secret token}
  actions:
    - action: input_number.set_value
      target: {entity_id: input_number.level}
      data: {value: "{{ states('sensor.power') | int(t[3:15]) | float }}"}
- id: restarts
  alias: Restarts
  triggers: [{trigger: webhook, webhook_id: <other_webhook>}]
  actions:
    - {action: lock.unlock, target: {entity_id: lock.back}, data: {code: !secret pin}}
    - delay: 600
    - {action: lock.lock, target: {entity_id: lock.back}}
- id: leaves
  alias: Leaves
  triggers: [{trigger: state, entity_id: device_tracker.phone, to: not_home}]
  conditions:
    - "{{ states('input_text.alarm_pin') != '<compared>' and states('sensor.car_north') }}"
    - "{{ states('input_datetime.spain') and states('climate.house') }}"
  actions: [{action: input_boolean.turn_on, target: {entity_id: input_boolean.quiet}}]
"""
SECRETS = """\
short: <short>
pin: "<pin>"
token: <token>
phone: "+<phone>"
phrase: <phrase>
"""
TESTS = """\
tests:
  - name: calls
    given: {device_tracker.phone: not_home, input_text.alarm_pin: "<helper_pin>"}
    steps:
      - set: {device_tracker.phone: {state: home, attributes: {latitude: <latitude>}}}
      - wait: 5m
      - expect_calls: []
  - name: states
    steps: [{expect: {sensor.digest: x, input_text.hidden: x}}]
  - name: error
    steps: [{set: {sensor.power: unavailable}}, {expect_calls: []}]
"""
PYTHON_TESTS = """\
import logging, warnings, pytest

@pytest.fixture
def calls(home):
    home.given({"device_tracker.phone": "not_home"})
    home.set("device_tracker.phone", "home")
    home.wait("5m")
    return home.calls

def test_whole(calls, record_property):
    print(calls)
    logging.error("%s", calls)
    warnings.warn(str(calls))
    record_property("calls", str(calls))
    assert calls == []

def test_short(calls):
    assert calls[1]["data"]["message"] == 1

def test_cut_short(calls):
    assert calls[2]["data"]["message"].strip() == "x" * 60

def test_raises(calls):
    raise ValueError(calls[-1]["data"])
"""
HISTORY = """\
entity_id,state,last_changed,latitude
input_text.alarm_pin,<helper_pin>,2025-03-09T08:00:00Z,
device_tracker.phone,not_home,2025-03-09T09:00:00Z,<far_latitude>
device_tracker.phone,home,2025-03-09T10:00:00Z,<latitude>
device_tracker.phone,not_home,2025-03-09T11:00:00Z,<far_latitude>
"""


class Planted:
    def __init__(self, seed):
        chance = random.Random(seed)

        def word(length=16):
            return "q7" + "".join(chance.choices(string.ascii_letters + string.digits, k=length))

        def digits(length):
            return str(chance.randrange(7 * 10 ** (length - 1), 8 * 10 ** (length - 1)))

        words = """initial path_token query_token url_password device_key block bind_key token
        repeated_key webhook other_webhook phrase live_token live_key edited_key argument"""
        self.values = {name: word() for name in words.split()}
        self.values |= {name: digits(6) for name in ("inline_code", "compared", "live_pin")}
        self.values |= {"short": digits(3), "pin": digits(4), "helper_pin": digits(5)}
        self.values |= {"phone": digits(12), "holiday": "2031-02-13"}
        for name, degrees in {"home_latitude": 51, "latitude": 52, "far_latitude": 48}.items():
            self.values[name] = f"{degrees}.{digits(5)}1"
        token = self.values["token"]
        sha = hashlib.sha1(token.encode()).hexdigest()
        self._made = {
            "base64": base64.b64encode(token.encode()).decode(),
            "md5": hashlib.md5(token.encode()).hexdigest(),
            "sha1": sha,
            "slice of a state": sha[4:14],
            "reversed": token[::-1],
            "sum": str(int(self.values["phone"]) + 7),
        }

    def filled(self, text, **more):
        return re.sub(r"<(\w+)>", lambda name: (self.values | more)[name[1]], text)

    def automations(self, hold=""):
        return self.filled(AUTOMATIONS, hold=hold)

    def files(self):
        texts = {
            "configuration.yaml": CONFIGURATION,
            "secrets.yaml": SECRETS,
            "tests/a.test.yaml": TESTS,
            "tests/test_a.py": PYTHON_TESTS,
            "history.csv": HISTORY,
        }
        settings = {"hassay.toml": f'ha_version = "{LATEST}"\n', ".gitignore": "secrets.yaml\n"}
        filled = {name: self.filled(text) for name, text in texts.items()}
        return filled | settings | {"automations.yaml": self.automations()}

    def found_in(self, text):
        """The lines that hold a value, or any eight characters of a long one, by its name."""
        found = {}
        for name, value in (self.values | self._made).items():
            parts = [value[at : at + 8] for at in range(len(value) - 7)]
            pattern = "|".join(map(re.escape, parts)) or rf"(?<![\w.:-]){value}(?![\w-])"
            if match := re.search(pattern, text, re.IGNORECASE):
                found[name] = text[max(0, match.start() - 150) : match.end() + 50]
        return found
