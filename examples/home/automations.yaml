- id: hall_light_on
  alias: Hall light on motion
  triggers:
    - trigger: state
      entity_id: binary_sensor.hall_motion
      from: "off"
      to: "on"
  conditions:
    - condition: numeric_state
      entity_id: sensor.hall_illuminance
      below: 40
  actions:
    - if:
        - condition: time
          after: "23:00:00"
          before: "06:00:00"
      then:
        - action: light.turn_on
          target:
            entity_id: light.hall
          data:
            brightness_pct: 10
      else:
        - action: light.turn_on
          target:
            entity_id: light.hall
          data:
            brightness_pct: 80

- id: hall_light_off
  alias: Hall light off after quiet
  triggers:
    - trigger: state
      entity_id: binary_sensor.hall_motion
      to: "off"
      for: "00:05:00"
  actions:
    - action: light.turn_off
      target:
        entity_id: light.hall

- id: dusk
  alias: Porch light and blind at sunset
  triggers:
    - trigger: sun
      event: sunset
      offset: "-00:15:00"
  actions:
    - action: light.turn_on
      target:
        entity_id: light.porch
    - action: cover.close_cover
      target:
        entity_id: cover.lounge_blind

- id: dawn
  alias: Porch light and blind at sunrise
  triggers:
    - trigger: sun
      event: sunrise
  actions:
    - action: light.turn_off
      target:
        area_id: outside
    - condition: state
      entity_id: input_boolean.guest_mode
      state: "off"
    - action: cover.open_cover
      target:
        entity_id: cover.lounge_blind

- id: night_lock_up
  alias: Lock up at night
  description: With guests in the house, only the button locks up.
  triggers:
    - trigger: time
      at: "23:00:00"
    - trigger: state
      entity_id: input_button.goodnight
      not_from: unavailable
      not_to: [unavailable, unknown]
      id: button
  conditions:
    - or:
        - condition: trigger
          id: button
        - condition: state
          entity_id: input_boolean.guest_mode
          state: "off"
  actions:
    - action: script.lock_up

- id: leak
  alias: Shut the water off on a leak
  triggers:
    - trigger: state
      entity_id: binary_sensor.kitchen_leak
      to: "on"
  actions:
    - action: valve.close_valve
      target:
        entity_id: valve.water_main
      continue_on_error: true
    - wait_template: "{{ is_state('valve.water_main', 'closed') }}"
      timeout: "00:00:30"
    - action: script.notify_household
      data:
        title: Leak in the kitchen
        message: >-
          {{ 'The water is off.' if wait.completed
             else 'The valve did not close. Turn the stopcock by hand.' }}

- id: washer_done
  alias: Washer done
  triggers:
    - trigger: mqtt
      topic: home/washer/event
      payload: finished
  conditions:
    - condition: time
      after: "07:00:00"
      before: "22:00:00"
  actions:
    - action: script.notify_household
      data:
        title: Laundry
        message: The washing is ready to hang up.

- id: parcel
  alias: Parcel delivered
  triggers:
    - trigger: webhook
      webhook_id: !secret parcel_webhook
      allowed_methods: [POST]
      local_only: true
  actions:
    - action: script.notify_household
      data:
        title: Parcel
        message: Something has been left in the parcel box.

- id: lounge_remote
  alias: Lounge remote
  mode: restart
  triggers:
    - trigger: device
      domain: zha
      device_id: 5c1e7a90d4b3486f8a27c6e01b9f3d52
      type: remote_button_short_press
      subtype: turn_on
      id: evening
    - trigger: device
      domain: zha
      device_id: 5c1e7a90d4b3486f8a27c6e01b9f3d52
      type: remote_button_short_press
      subtype: turn_off
      id: dark
  actions:
    - choose:
        - conditions:
            - condition: trigger
              id: evening
          sequence:
            - action: scene.turn_on
              target:
                entity_id: scene.evening
        - conditions:
            - condition: trigger
              id: dark
          sequence:
            - action: light.turn_off
              target:
                area_id: lounge

- id: bathroom_fan_on
  alias: Bathroom fan on steam
  triggers:
    - trigger: numeric_state
      entity_id: sensor.bathroom_humidity
      above: 75
  actions:
    - action: fan.turn_on
      target:
        entity_id: fan.bathroom
      data:
        percentage: 100
    - action: timer.start
      target:
        entity_id: timer.bathroom_fan

- id: bathroom_fan_off
  alias: Bathroom fan off once dry
  triggers:
    - trigger: event
      event_type: timer.finished
      event_data:
        entity_id: timer.bathroom_fan
  actions:
    - if:
        - condition: numeric_state
          entity_id: sensor.bathroom_humidity
          above: 75
      then:
        - action: timer.start
          target:
            entity_id: timer.bathroom_fan
      else:
        - action: fan.turn_off
          target:
            entity_id: fan.bathroom

- id: everyone_left
  alias: Everyone has left
  triggers:
    - trigger: state
      entity_id: [person.alex, person.sam]
      from: home
      not_to: [unavailable, unknown]
      for: "00:10:00"
  conditions:
    - not:
        - condition: state
          entity_id: [person.alex, person.sam]
          match: any
          state: home
    - condition: state
      entity_id: input_boolean.guest_mode
      state: "off"
  actions:
    - action: light.turn_off
      target:
        floor_id: [ground, first]
    - action: lock.lock
      target:
        entity_id: lock.front_door

- id: front_door_left_open
  alias: Front door left open
  use_blueprint:
    path: home/left_open.yaml
    input:
      door: binary_sensor.front_door
      minutes: 5
