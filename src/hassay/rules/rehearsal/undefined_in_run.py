"""A template prints something that is not defined when it is rehearsed.

Home Assistant logs a warning and prints nothing in its place. Testing a variable with `if`, giving
it a `default`, and leaving out a script's optional field are not reported.

Faulty:

```yaml
variables:
  rooms: "{{ dict(hall='Hall', porch='Porch') }}"
actions:
  - action: notify.mobile_app_phone
    data:
      message: "Motion in the {{ rooms.hal }}"
```

Cured:

```yaml
variables:
  rooms: "{{ dict(hall='Hall', porch='Porch') }}"
actions:
  - action: notify.mobile_app_phone
    data:
      message: "Motion in the {{ rooms.hall }}"
```
"""

from hassay.rules import Rule

RULE = Rule("undefined-in-run", tier=4, severity="warning")
