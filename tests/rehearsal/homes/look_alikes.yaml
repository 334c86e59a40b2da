# A package for the fault suite's home. Each of these raises only with a value that is made up, or
# with states that do not occur together.
input_number:
  divisor: {min: 0, max: 20}
input_text:
  stored: {max: 255}
timer:
  oven: {duration: "00:10:00"}
alarm_control_panel:
  - {platform: manual, name: House}
mqtt:
  sensor: [{name: Meter, state_topic: meter/state}]
rest_command:
  weather: {url: "http://weather.invalid/"}

script:
  open_to:
    fields:
      which: {selector: {entity: null}}
      options: {selector: {object: null}}
    sequence:
      - action: cover.set_cover_position
        target: {entity_id: "{{ which }}"}
        data: {position: "{{ options.positions[0] * 200 }}"}
      - action: persistent_notification.create
        data: {message: "{{ (when - now()).seconds }} {{ title | upper }} {{ names | join(', ') }}"}
  greet:
    fields:
      suffix: {selector: {text: null}}
    sequence:
      - action: persistent_notification.create
        data: {message: "Hello{{ suffix }}{% if loud %}!{% endif %}"}

automation:
  - id: open_data
    triggers:
      - {trigger: event, event_type: parcel}
    actions:
      - action: script.greet
      - action: climate.set_temperature
        target: {entity_id: climate.lounge}
        data: {temperature: "{{ trigger.event.data.degrees }}"}
      - action: persistent_notification.create
        data:
          message: "{{ trigger.event.data.who.split(' ')[3] ~ (trigger.event.data.at | as_datetime - now()) }}"
          title: "{{ 'No. ' + trigger.event.data.number }} {{ trigger.event.data.count + 1 }}"
  - id: webhook
    triggers: [{trigger: webhook, webhook_id: parcel_came, local_only: true}]
    variables: {body: "{{ trigger.json }}"}
    actions:
      - action: climate.set_hvac_mode
        target: {entity_id: climate.lounge}
        data: {hvac_mode: "{{ body.mode }}"}
      - delay: "{{ trigger.data.wait }}"
  - id: own_event
    triggers: [{trigger: event, event_type: state_changed}]
    conditions: "{{ trigger.event.data.entity_id == 'lock.front_door' }}"
    actions: [{action: persistent_notification.create, data: {message: "{{ trigger.event.data.new_state.name }}"}}]
  - id: response
    triggers: [{trigger: time, at: "07:00:00"}]
    actions:
      - {action: rest_command.weather, response_variable: reply}
      - variables: {high: "{{ reply.content.days[0].high }}"}
      - action: climate.set_temperature
        target: {entity_id: climate.lounge}
        data: {temperature: "{{ high - 2 }}"}
  - id: lists_and_calendars
    triggers: [{trigger: calendar, entity_id: calendar.bins, event: start, offset: "-00:30:00"}]
    actions:
      - {action: todo.add_item, target: {entity_id: todo.chores}, data: {item: "{{ trigger.calendar_event.summary.split(':')[1] }}"}}
      - {action: todo.remove_item, target: {entity_id: todo.chores}, data: {item: Last week}}
  - id: alarm
    triggers: [{trigger: state, entity_id: alarm_control_panel.house, to: triggered}]
    actions: [{delay: 1}]
  - id: attribute_while_on
    triggers: [{trigger: state, entity_id: light.hall, to: "on"}]
    conditions: "{{ state_attr('light.hall', 'brightness') > 100 and trigger.to_state.attributes.scene.name }}"
    actions: [{action: persistent_notification.create, data: {message: "{{ states.light.hall.attributes.mood + '!' }}"}}]
  - id: never_together
    triggers: [{trigger: state, entity_id: switch.kettle, to: "on"}]
    conditions: [{condition: state, entity_id: input_boolean.holiday, state: "off"}]
    actions:
      - if: "{{ is_state('input_boolean.holiday', 'on') }}"
        then: [{action: cover.stop_cover, target: {entity_id: cover.garage}}]
  - id: never_together_through_a_template
    triggers: [{trigger: event, event_type: caller}]
    conditions: [{condition: state, entity_id: input_boolean.peak_mode, state: "off"}]
    actions:
      - if: [{condition: state, entity_id: binary_sensor.dear, state: "on"}]
        then: [{action: cover.stop_cover, target: {entity_id: cover.garage}}]
      - if: [{condition: state, entity_id: cover.garage, state: ajar}]
        then: [{action: cover.stop_cover, target: {entity_id: cover.garage}}]
      - delay: 1
  - id: behind_a_feature_test
    triggers: [{trigger: event, event_type: half}]
    actions:
      - if: "{{ state_attr('cover.garage', 'supported_features') | int(0) > 3 and trigger.event.data.go }}"
        then: [{action: cover.set_cover_position, target: {entity_id: cover.garage}, data: {position: 5}}]
      - if: "{{ 'cool' in (state_attr('climate.lounge', 'hvac_modes') or []) }}"
        then: [{action: climate.set_hvac_mode, target: {entity_id: climate.lounge}, data: {hvac_mode: cool}}]
  - id: allowed_to_fail
    triggers: [{trigger: event, event_type: try}]
    actions:
      - {action: cover.stop_cover, target: {entity_id: cover.garage}, continue_on_error: true}
  - id: of_the_moment
    triggers: [{trigger: event, event_type: longer}]
    actions:
      - {action: timer.change, target: {entity_id: timer.oven}, data: {duration: 60}}
      - delay: "{{ (today_at('07:00') - now()).total_seconds() }}"
      - action: input_number.set_value
        target: {entity_id: input_number.divisor}
        data: {value: "{{ (now() - states.switch.kettle.last_changed).total_seconds() // 3600 }}"}
      - action: persistent_notification.create
        data:
          message: "{{ 100 / states('input_number.divisor') | float }}"
          title: "{{ (states('input_text.stored') | from_json).name }}"
  - id: first_that_is_on
    triggers: [{trigger: event, event_type: some_light_is_on}]
    variables:
      lit: "{{ ['light.hall', 'light.porch'] | select('is_state', 'on') | list }}"
    actions:
      - {action: light.turn_off, target: {entity_id: "{{ lit[0] }}"}}
      - {action: light.turn_off, target: {entity_id: "{{ area_entities('attic') | first }}"}}
  - id: every_value_has_its_branch
    triggers: [{trigger: event, event_type: dial}]
    actions:
      - choose:
          - {conditions: "{{ trigger.event.data.way == 'up' }}", sequence: [{variables: {step: 1}}]}
          - {conditions: "{{ trigger.event.data.way == 'down' }}", sequence: [{variables: {step: -1}}]}
      - {action: persistent_notification.create, data: {message: "{{ step * 2 }}"}}
  - id: endless_until_told
    triggers: [{trigger: state, entity_id: cover.garage, to: open}]
    actions:
      - repeat:
          while: [{condition: state, entity_id: cover.garage, state: open}]
          sequence: [{delay: 60}]
      - {action: automation.reload}

template:
  - binary_sensor:
      - name: Dear
        state: "{{ is_state('input_boolean.peak_mode', 'on') }}"
      - name: Washer counts
        state: "{{ is_number(states('sensor.washer_status')) }}"
  - sensor:
      - name: Washer minutes
        state: "{{ states('sensor.washer_status') | float if is_state('binary_sensor.washer_counts', 'on') else 0 }}"
      - name: Guarded
        unit_of_measurement: W
        availability: "{{ has_value('sensor.house_power') }}"
        state: "{{ states('sensor.house_power') | float if has_value('sensor.house_power') else 'none at all' }}"
