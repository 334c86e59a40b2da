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
          message: "Mode: {{ state_attr('climate.lounge', 'hvac_modes')[2].title() }}"
```

Cured:

```yaml
actions:
  - if: "{{ is_state('input_boolean.holiday', 'on') }}"
    then:
      - action: notify.mobile_app_phone
        data:
          message: "Mode: {{ state_attr('climate.lounge', 'hvac_modes')[-1].title() }}"
```
"""

from hassay.rules import Rule

RULE = Rule("failing-template", tier=4)
