"""A template that raises when its automation, script or entity is rehearsed.

The run stops there, a condition counts as false, or the entity becomes unavailable. The finding
names a situation that leads to it. If the template read something that hassay made up, the error
stayed whatever was put in its place.

Faulty:

```yaml
actions:
  - if: "{{ is_state('input_boolean.holiday', 'on') }}"
    then:
      - action: notify.mobile_app_phone
        data:
          message: "It heats to {{ state_attr('climate.lounge', 'temperature') + ' degrees' }}"
```

Cured:

```yaml
actions:
  - if: "{{ is_state('input_boolean.holiday', 'on') }}"
    then:
      - action: notify.mobile_app_phone
        data:
          message: "It heats to {{ state_attr('climate.lounge', 'temperature') ~ ' degrees' }}"
```
"""

from hassay.rules import Rule

RULE = Rule("failing-template", tier=4)
