tests:
  - name: motion in a dark hall brings the light to <percent>% at <time>
    at: "2026-06-15 <time>"
    cases:
      - {time: "22:59:00", percent: 80}
      - {time: "23:30:00", percent: 10}
      - {time: "06:00:30", percent: 80}
    steps:
      - set: {binary_sensor.hall_motion: on}
      - expect_calls:
          - {action: light.turn_on, entity_id: light.hall, data: {brightness_pct: <percent>}}

  - name: motion in a bright hall does nothing
    given: {sensor.hall_illuminance: 300}
    steps:
      - set: {binary_sensor.hall_motion: on}
      - expect_calls: []

  - name: hall light goes off five minutes after motion ends
    given:
      binary_sensor.hall_motion: on
      light.hall: {state: on, attributes: {brightness: 200}}
    steps:
      - set: {binary_sensor.hall_motion: off}
      - wait: 299s
      - expect_calls: []
      - wait: 2s
      - expect_calls: [{action: light.turn_off, entity_id: light.hall}]
      - expect: {light.hall: off}

  - name: the porch is lit from just before sunset until sunrise
    at: "2026-06-15 20:00:00"
    steps:
      - wait_until: sunset
      - expect: {light.porch: on, cover.lounge_blind: closed}
      - wait_until: sunrise
      - expect: {light.porch: off, cover.lounge_blind: open}

  - name: the remote sets the evening scene, and then clears the lounge
    steps:
      - trigger: {type: remote_button_short_press, subtype: turn_on}
      - expect:
          light.lounge_lamp: {state: on, attributes: {brightness: 140}}
          cover.lounge_blind: closed
      - trigger: {type: remote_button_short_press, subtype: turn_off}
      - expect_calls: [{action: light.turn_off, entity_id: [light.lounge_ceiling, light.lounge_lamp]}]
        only: [light.turn_off]
