# A package for the fault suite's home. `finds` marks the line of each finding and gives its rule.
# With `always`, it is found without the snapshot too.
input_number:
  cups: {min: 0, max: 20, initial: 3}
input_text:
  note: {max: 5}

script:
  heat_to:
    sequence:
      - action: climate.set_temperature  # finds refused-command
        target: {entity_id: climate.lounge}
        data: {temperature: "{{ degrees }}"}
  never_called:
    fields:
      level: {selector: {select: {options: [low, high]}}}
    sequence:
      - if: "{{ level == 'high' }}"
        then:
          - action: cover.set_cover_tilt_position  # finds refused-command
            target: {entity_id: cover.garage}
            data: {tilt_position: 5}

automation:
  - id: fahrenheit
    triggers: [{trigger: time, at: "06:30:00"}]
    actions: [{action: script.heat_to, data: {degrees: 68}}]
  - id: mode
    triggers: [{trigger: numeric_state, entity_id: sensor.house_power, above: 3000, for: "00:10:00"}]
    actions:
      - action: climate.set_hvac_mode  # finds refused-command
        target: {entity_id: climate.lounge}
        data: {hvac_mode: cool}
  - id: behind_event_data
    triggers: [{trigger: event, event_type: remote}]
    variables: {button: "{{ trigger.event.data.button }}"}
    actions:
      - choose:
          - conditions: "{{ button == 'up' }}"
            sequence: [{action: cover.open_cover, target: {entity_id: cover.garage}}]
          - conditions: "{{ button == 'half' }}"
            sequence:
              - action: cover.set_cover_position  # finds refused-command
                target: {entity_id: cover.garage}
                data: {position: 50}
  - id: after_a_wait_and_a_change
    triggers: [{trigger: state, entity_id: binary_sensor.kitchen_leak, to: "on"}]
    actions:
      - wait_for_trigger: [{trigger: state, entity_id: lock.front_door, to: unlocked}]
      - delay: 600
      - {condition: state, entity_id: binary_sensor.kitchen_leak, state: "off"}
      - action: persistent_notification.create
        data:
          message: "{{ now() + timedelta(minute=5) }}"  # finds failing-template always
  - id: after_a_timeout
    triggers: [{trigger: event, event_type: knock}]
    actions:
      - wait_for_trigger: [{trigger: state, entity_id: event.doorbell}]
        timeout: 30
      - action: persistent_notification.create
        data:
          message: "{{ wait.trigger.to_state.name }}"  # finds failing-template always
  - id: only_for_one_trigger
    triggers:
      - {trigger: state, entity_id: input_boolean.guest_mode}
      - {trigger: sun, event: sunrise}
    actions:
      - if: [{condition: state, entity_id: input_boolean.holiday, state: "on"}]
        then:
          - action: persistent_notification.create
            data:
              message: "{{ trigger.to_state.state }}"  # finds failing-template always
  - id: in_a_condition
    triggers: [{trigger: event, event_type: peak}]
    conditions:
      - "{{ states('sensor.house_power') > 3000 }}"  # finds failing-template always
    actions: [{delay: 1}]
  - id: beside_open_data
    triggers: [{trigger: mqtt, topic: meter/reading}]
    actions:
      - action: persistent_notification.create
        data:
          message: "{{ trigger.payload_json.watts }} W at {{ now() - 5 }}"  # finds failing-template always
  - id: in_a_branch_of_a_template
    triggers: [{trigger: event, event_type: chime}]
    actions:
      - action: light.turn_on
        target: {entity_id: light.porch}
        data:
          brightness_pct: "{{ 255 if is_state('lock.front_door', 'unlocked') else 50 }}"  # finds refused-command always
  - id: a_word_as_a_number
    triggers: [{trigger: event, event_type: washed}]
    actions:
      - action: persistent_notification.create
        data:
          message: "{{ states('sensor.washer_status') | float }}"  # finds failing-template
  - id: beyond_a_helper
    triggers: [{trigger: event, event_type: party}]
    actions:
      - action: input_number.set_value  # finds refused-command always
        target: {entity_id: input_number.cups}
        data: {value: 50}
  - id: too_long
    triggers: [{trigger: event, event_type: jot}]
    actions:
      - action: input_text.set_value  # finds refused-command always
        target: {entity_id: input_text.note}
        data: {value: far too long}
  - id: no_length_of_time
    triggers: [{trigger: event, event_type: nap}]
    actions:
      - delay: "{{ 5 }} minutes"  # finds refused-command always
  - id: misspelt
    triggers: [{trigger: event, event_type: motion}]
    variables: {room_name: Hall}
    actions:
      - action: persistent_notification.create
        data:
          message: "Motion in {{ roomname }}"  # finds undefined-in-run always
  - id: after_an_early_stop
    triggers: [{trigger: event, event_type: bedtime}]
    actions:
      - if: [{condition: state, entity_id: input_boolean.guest_mode, state: "off"}]
        then: [{stop: no guests}]
      - action: persistent_notification.create
        data:
          message: "{{ now().hours + 1 }}"  # finds failing-template always
  - id: at_night
    triggers: [{trigger: event, event_type: owl}]
    conditions: "{{ now().hour >= 22 }}"
    actions:
      - action: persistent_notification.create
        data:
          message: "{{ states('sensor.house_power') | float(0) / 0 }}"  # finds failing-template
  - id: through_an_area
    triggers: [{trigger: event, event_type: cold}]
    actions:
      - action: climate.set_temperature  # finds refused-command
        target: {area_id: kitchen}
        data: {temperature: 45}
  - id: with_every_option
    triggers: [{trigger: event, event_type: season}]
    variables: {wanted: "{{ states('input_select.heating_mode') | lower }}"}
    actions:
      - action: climate.set_hvac_mode
        target: {entity_id: climate.lounge}
        data:
          hvac_mode: "{{ wanted }}"  # finds refused-command always
  - id: for_the_second_entity
    triggers: [{trigger: state, entity_id: [light.hall, light.porch], to: "on"}]
    variables: {levels: {light.hall: 40}}
    actions:
      - action: persistent_notification.create
        data:
          message: "{{ levels[trigger.entity_id] + 1 }}"  # finds failing-template always
  - id: no_list
    triggers: [{trigger: event, event_type: rounds}]
    actions:
      - repeat:
          for_each: "{{ ['a', 'b'] | map('upper') }}"  # finds refused-command always
          sequence: [{delay: 1}]
  - id: beside_an_unknown_state
    triggers: [{trigger: time, at: "08:00:00"}]
    actions:
      - action: persistent_notification.create
        data:
          message: "{{ states('sensor.washer_status') }} {{ trigger.to_state.name }}"  # finds failing-template always

template:
  - sensor:
      - name: Lounge gap
        unit_of_measurement: K
        state: "{{ 1 if is_state('switch.kettle', 'off') else 'idle' }}"  # finds refused-value always
      - name: Lock age
        state: "{{ 'ok' if not is_state('lock.front_door', 'jammed') else now() - 'then' }}"  # finds failing-template always
  - switch:
      - name: Vent
        turn_on:
          - action: cover.stop_cover  # finds refused-command
            target: {entity_id: cover.garage}
        turn_off: [{delay: 1}]
  - triggers: [{trigger: time, at: "03:00:00"}]
    actions:
      - variables:
          began: "{{ now() }}"
    sensor:
      - name: Night length
        state: "{{ now() - began }}"  # finds failing-template always
  - triggers: [{trigger: event, event_type: rain}]
    sensor:
      - name: Rain
        unit_of_measurement: mm
        state: "{{ 'dry' if is_state('switch.kettle', 'on') else 2 }}"  # finds refused-value always
