tests:
  - name: the door is locked at eleven
    at: "2026-06-15 22:50:00"
    given: {lock.front_door: unlocked}
    steps:
      - wait_until: "23:00"
      - expect: {lock.front_door: locked, light.landing: on}

  - name: guests are not locked out
    at: "2026-06-15 22:50:00"
    given: {lock.front_door: unlocked, input_boolean.guest_mode: on}
    steps:
      - wait: 1h
      - expect_calls: []
        only: [lock.*]

  - name: an open door is locked once it is shut
    given: {lock.front_door: unlocked, binary_sensor.front_door: on}
    steps:
      - call: {action: input_button.press, target: {entity_id: input_button.goodnight}}
      - wait: 2m
      - expect: {lock.front_door: unlocked}
      - set: {binary_sensor.front_door: off}
      - expect: {lock.front_door: locked}

  - name: a leak shuts the water off and tells everyone
    steps:
      - set: {binary_sensor.kitchen_leak: on}
      - expect_calls:
          - {action: valve.close_valve, entity_id: valve.water_main}
          - {action: notify.mobile_app_alex_phone, data: {message: The water is off.}}
          - {action: notify.mobile_app_sam_phone, data: {message: The water is off.}}

  - name: a valve that fails is reported, not hidden
    steps:
      - mock: {action: valve.close_valve, error: no answer from the valve}
      - set: {binary_sensor.kitchen_leak: on}
      - wait: 30s
      - expect_calls:
          - action: notify.mobile_app_sam_phone
            data: {message: The valve did not close. Turn the stopcock by hand.}
        only: [notify.mobile_app_sam_phone]

  - name: the house locks ten minutes after the last person leaves
    given: {lock.front_door: unlocked}
    steps:
      - set: {person.alex: not_home}
      - wait: 20m
      - expect: {lock.front_door: unlocked}
      - set: {person.sam: not_home}
      - wait: 10m
      - expect: {lock.front_door: locked}

  - name: a door left open is reported after five minutes
    steps:
      - set: {binary_sensor.front_door: on}
      - wait: 5m
      - expect_calls:
          - {action: notify.mobile_app_alex_phone, data: {message: Front door is still open.}}
        only: [notify.mobile_app_alex_phone]
