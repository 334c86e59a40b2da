tests:
  - name: a finished wash is announced by day
    steps:
      - mqtt: {topic: home/washer/event, payload: finished}
      - expect_calls:
          - {action: notify.mobile_app_alex_phone, data: {title: Laundry}}
          - {action: notify.mobile_app_sam_phone, data: {title: Laundry}}

  - name: a finished wash wakes nobody
    at: "2026-06-15 02:00:00"
    steps:
      - mqtt: {topic: home/washer/event, payload: finished}
      - expect_calls: []

  - name: the parcel box sends word
    steps:
      - webhook: {webhook_id: parcel-box-test}
      - expect_calls: [{action: notify.mobile_app_sam_phone, data: {title: Parcel}}]
        only: [notify.mobile_app_sam_phone]

  - name: the fan runs until the bathroom is dry, even across a restart
    steps:
      - set: {sensor.bathroom_humidity: 88}
      - wait: 20m
      - expect: {fan.bathroom: on}
      - restart: {down: 1m}
      - set: {sensor.bathroom_humidity: 60}
      - wait: 10m
      - expect: {fan.bathroom: off, timer.bathroom_fan: idle}

  - name: running cost follows the power drawn
    steps:
      - set: {sensor.house_power: 1234}
      - expect:
          sensor.running_cost: {state: 0.333, tolerance: 0.005}
