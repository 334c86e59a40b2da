"""A step that Home Assistant refuses when it is rehearsed, which ends the run.

The device does not support the action, lacks the mode or option, or has a narrower range; or a
template gives what the action does not take. A device is held only to the abilities that a
snapshot or its own definition gives it. It is a warning where the value comes from a reading that
may be another at the time.

Faulty:

```yaml
automation:
  - id: warm_up
    alias: Warm up
    triggers: [{trigger: time, at: "06:30:00"}]
    actions:
      - action: script.heat_to
        data: {degrees: 68}
script:
  heat_to:
    alias: Heat to
    sequence:
      - action: climate.set_temperature
        target: {entity_id: climate.lounge}
        data: {temperature: "{{ degrees }}"}
```

Cured:

```yaml
automation:
  - id: warm_up
    alias: Warm up
    triggers: [{trigger: time, at: "06:30:00"}]
    actions:
      - action: script.heat_to
        data: {degrees: 20}
script:
  heat_to:
    alias: Heat to
    sequence:
      - action: climate.set_temperature
        target: {entity_id: climate.lounge}
        data: {temperature: "{{ degrees }}"}
```
"""

from hassay.rules import Rule

RULE = Rule("refused-command", tier=4)
