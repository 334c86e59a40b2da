"""A template entity is given a value that its kind cannot have, such as a word for a number.

Home Assistant logs an error, and the entity keeps its last state or becomes unknown.

Faulty:

```yaml
template:
  - sensor:
      - name: Heating demand
        unique_id: heating_demand
        unit_of_measurement: "%"
        state: "{{ 100 if is_state('climate.lounge', 'heat') else states('climate.lounge') }}"
```

Cured:

```yaml
template:
  - sensor:
      - name: Heating demand
        unique_id: heating_demand
        unit_of_measurement: "%"
        state: "{{ 100 if is_state('climate.lounge', 'heat') else 0 }}"
```
"""

from hassay.rules import Rule

RULE = Rule("refused-value", tier=4, severity="warning")
