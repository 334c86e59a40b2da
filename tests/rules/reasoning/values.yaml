# As logic.yaml. A case whose name ends in "(snapshot)" is not found without one.

impossible-state:
  a word that a template sensor never gives:
    template:
      - sensor:
          - {name: Occupancy, state: "{{ 'Empty' if is_state('light.hall', 'off') else 'Lived in' }}"}
          - {name: Greeting, state: "{{ 'Bye' if is_state('sensor.occupancy', 'empty') else 'Hi' }}"}
  a sensor that gives True is never on:
    template:
      - sensor: {name: Is late, state: "{{ now().hour > 21 }}"}
      - triggers: {trigger: state, entity_id: sensor.is_late, to: "on"}
        sensor: {name: Late since, state: "{{ now() }}"}
  a word that a table never gives:
    template:
      - sensor:
          - {name: Wash word, state: "{{ {'idle': 'Free'}.get(states('sensor.washer_status'), 'Busy') }}"}
          - {name: Wash note, state: "{{ states.sensor.wash_word.state == 'Done' }}"}
  the trigger's new state:
    triggers: {trigger: state, entity_id: cover.garage}
    conditions: "{{ trigger.to_state.state == 'on' }}"
  through a variable:
    variables: {door: "{{ states('lock.front_door') }}"}
    conditions: "{{ door == 'closed' }}"
  in a wait:
    actions: {wait_template: "{{ states('cover.garage') in ['on', 'off'] }}"}
  an attribute in a template:
    conditions: "{{ is_state_attr('climate.lounge', 'hvac_action', 'heat') }}"
  an event's type (snapshot):
    conditions: {condition: state, entity_id: event.doorbell, attribute: event_type, state: pressed}
  an event's state:
    triggers: {trigger: state, entity_id: event.doorbell, to: ring}
  a button is never on:
    triggers: {trigger: state, entity_id: input_button.goodnight, to: "on"}
  a measurement is no word (snapshot):
    conditions: {condition: state, entity_id: sensor.house_power, state: "on"}
  an id in place of a state:
    triggers: {trigger: state, entity_id: light.hall, to: input_boolean.holiday}
  a helper's number has a point:
    input_number: {cups: {min: 0, max: 9}}
    script:
      pour: {alias: Pour, sequence: [{condition: state, entity_id: input_number.cups, state: "2"}]}
  a group of people is never on:
    group: {family: {entities: [person.ann]}}
    person: [{id: ann, name: Ann}]
    script:
      greet: {alias: Greet, sequence: [{condition: state, entity_id: group.family, state: "on"}]}
  a zone's id for its name:
    zone: {name: Work, latitude: 51, longitude: 0}
    script:
      wave: {alias: Wave, sequence: [{condition: state, entity_id: person.ann, state: work}]}

impossible-value:
  a trigger's id:
    triggers: [{trigger: event, event_type: a, id: arrive}, {trigger: event, event_type: b, id: leave}]
    conditions: "{{ trigger.id == 'arrived' or is_state('light.hall', 'on') }}"
  a template's own variable:
    conditions: >
      {% if now().hour < 12 %}{% set half = 'am' %}{% else %}{% set half = 'pm' %}{% endif %}
      {{ half == 'PM' or is_state('light.hall', 'on') }}

unmatched-entity:
  a lock among sensors:
    conditions: {condition: state, entity_id: [binary_sensor.hall_motion, lock.front_door], state: "off"}

impossible-number:
  an enum (snapshot):
    triggers: {trigger: numeric_state, entity_id: sensor.washer_status, above: 1}
  a cover's state:
    conditions: {condition: numeric_state, entity_id: cover.garage, below: 50}
  a light's state in a template:
    conditions: "{{ states('light.hall') | int(0) > 100 }}"
  a brightness beyond its scale:
    conditions: {condition: numeric_state, entity_id: light.hall, attribute: brightness, above: 255}
  a volume on another scale:
    conditions: "{{ state_attr('media_player.radio', 'volume_level') | float(0) > 50 }}"
  beyond every branch of a sensor:
    conditions: {condition: numeric_state, entity_id: sensor.tou_rate, above: 20}
  beyond a counter's end:
    counter: {tries: {maximum: 3}}
    script:
      give_up: {alias: Give up, sequence: [{condition: numeric_state, entity_id: counter.tries, above: 3}]}

sensor-value:
  a word by state class:
    template:
      - sensor: {name: Gap, state_class: measurement, state: "{{ iif(now().hour > 9, 1, 'n/a') }}"}
  its unit in its state:
    template:
      - sensor: {name: Draw, unit_of_measurement: W, state: "{{ states('sensor.house_power') }} W"}
  a timestamp as a number:
    template:
      - sensor: {name: Stamp, device_class: timestamp, state: "{{ as_timestamp(now()) }}"}
  a select's state that is no option:
    template:
      - select:
          name: Pace
          options: "{{ ['Slow', 'Fast'] }}"
          state: "{{ 'Slow' if now().hour < 9 else 'Quick' }}"
          select_option: {delay: 1}

invalid-value:
  a volume in percent:
    actions:
      - action: media_player.volume_set
        target: {entity_id: all}
        data: {volume_level: "{% if now().hour > 21 %} 0.2 {% else %} 50 {% endif %}"}
  through a variable:
    variables: {level: "{{ 180 if now().hour < 20 else 40 }}"}
    actions: {service: light.turn_on, data_template: {entity_id: light.hall, brightness_pct: "{{ level }}"}}
  from a table:
    actions:
      - action: light.turn_on
        target: {entity_id: light.hall}
        data: {brightness_pct: "{{ {'idle': 10, 'done': 200}.get(states('sensor.washer_status'), 5) }}"}
  an id for a number:
    actions: {action: light.turn_on, entity_id: light.hall, data: {brightness: sensor.house_power}}
  mireds for kelvin:
    actions: {action: light.turn_on, entity_id: light.hall, data: {color_temp_kelvin: 370}}
  fahrenheit (snapshot):
    actions: {action: climate.set_temperature, entity_id: climate.lounge, data: {temperature: 68}}
  a mode that it lacks (snapshot):
    actions: {action: climate.set_hvac_mode, entity_id: climate.lounge, data: {hvac_mode: cool}}
  a mode that none has:
    actions: {action: climate.set_hvac_mode, entity_id: climate.lounge, data: {hvac_mode: heating}}
  an option in one branch:
    actions:
      - action: input_select.select_option
        target: {entity_id: input_select.heating_mode}
        data: {option: "{{ 'Eco' if now().hour > 21 else 'comfort' }}"}
  beyond a helper's own limit:
    input_number: {spoons: {min: 1, max: 4}}
    script:
      clear: {alias: Clear, sequence: {action: input_number.set_value, data: {entity_id: input_number.spoons, value: 0}}}

unsupported-feature:
  stopping a plain door (snapshot):
    actions: {action: cover.stop_cover, target: {entity_id: cover.garage}}
  unlatching a plain lock (snapshot):
    actions: {service: lock.open, entity_id: lock.front_door}

removed-field:
  mireds:
    actions: {action: light.toggle, entity_id: light.hall, data: {color_temp: "{{ 300 + now().hour }}"}}

response-mismatch:
  of a script that is only started:
    actions: {action: script.turn_on, entity_id: script.lock_up, response_variable: reply}
  of a script that gives none:
    actions: [{action: script.lock_up, response_variable: reply}, {condition: "{{ reply.ok == 1 }}"}]

wrong-domain:
  a script as a scene:
    actions: {action: scene.turn_on, target: {entity_id: script.lock_up}}
  in one branch:
    actions:
      - action: light.turn_on
        target: {entity_id: "{{ 'light.hall' if now().hour > 9 else 'switch.kettle' }}"}
  turning on a lock:
    actions: {action: homeassistant.turn_on, target: {entity_id: lock.front_door}}

malformed-target:
  a list in YAML that a template prints:
    actions:
      - action: light.turn_on
        data: {entity_id: "{% if now().hour > 9 %}\n- light.hall\n- light.hall\n{% else %}light.hall{% endif %}"}
  ids with only a space between them:
    actions:
      - action: light.turn_on
        target: {entity_id: "{{ 'light.hall light.hall' if now().hour > 9 else 'light.hall' }}"}

empty-target:
  a floor with no cover (snapshot):
    actions: {action: cover.close_cover, target: {floor_id: ground}}
  a device with no light (snapshot):
    actions: {action: light.turn_on, target: {device_id: 4948a8b62077d786518fd3ff9a9b89ee}}
  a trigger on an area with no light (snapshot):
    triggers: {trigger: light.turned_on, target: {area_id: kitchen}}

script-field:
  a default that only the editor applies:
    script:
      nap: {alias: Nap, fields: {minutes: {default: 5}}, sequence: {delay: "{{ minutes * 60 }}"}}
      doze: {alias: Doze, sequence: {action: script.turn_on, target: {entity_id: script.nap}}}
  a misspelt optional field:
    script:
      chime: {alias: Chime, fields: {times: {}}, sequence: {delay: "{{ times | default(1) }}"}}
      ring: {alias: Ring, sequence: {action: script.chime, data: {time: 3}}}
  an option that it does not know:
    script:
      air:
        alias: Air
        fields: {room: {selector: {select: {options: [hall, porch]}}}}
        sequence: {condition: "{{ room == 'hall' }}"}
      air_hall: {alias: Air hall, sequence: {action: script.air, data: {room: Hall}}}

clean:
  ids with commas, a list or none from a template:
    actions:
      - action: light.turn_on
        target:
          entity_id: >
            {% if now().hour > 20 %} light.hall,
            light.hall {% elif now().hour > 9 %} ['light.hall'] {% else %} none {% endif %}
  spare spellings in a list:
    conditions: "{{ states('cover.garage') in ['on', 'open'] }}"
  folded letter case:
    conditions: "{{ states('input_select.heating_mode') | lower == 'eco' }}"
  folded in a variable:
    variables: {mode: "{{ states('input_select.heating_mode') | lower }}"}
    conditions: "{{ mode == 'eco' }}"
  either entity of the trigger:
    triggers: {trigger: state, entity_id: [cover.garage, light.hall]}
    conditions: "{{ trigger.to_state.state == 'open' }}"
  a zone by its name:
    conditions: {condition: state, entity_id: person.ann, state: [Work, Elsewhere]}
  a helper's number, set or converted:
    input_number: {scoops: {min: 0, max: 9}}
    scene: {name: Strong, entities: {input_number.scoops: "3"}}
    template:
      - binary_sensor: {name: Strong, state: "{{ states('input_number.scoops') | int | string == '3' }}"}
  any change:
    triggers: {trigger: state, entity_id: light.hall, to: "*"}
  a sensor that passes a state on:
    template:
      - sensor:
          - {name: Relay, state: "{{ 'None yet' if now().hour < 1 else states('sensor.washer_status') }}"}
          - {name: Relayed, state: "{{ is_state('sensor.relay', 'done') }}"}
  a branch that availability hides:
    template:
      - sensor:
          name: Guarded
          unit_of_measurement: W
          availability: "{{ has_value('sensor.house_power') }}"
          state: "{{ states('sensor.house_power') if has_value('sensor.house_power') else 'unavailable' }}"
  a binary sensor of on and off:
    template:
      - binary_sensor: {name: Flap, state: "{{ 'On' if now().hour > 9 else 'Off' }}"}
  a setting at the top:
    variables: {style: quiet}
    conditions: "{{ style == 'loud' or is_state('light.hall', 'on') }}"
  an ordinary default:
    actions:
      - action: climate.set_temperature
        entity_id: climate.lounge
        data: {temperature: "{{ states('sensor.house_power') | float(0) }}"}
  clamped in the template:
    actions:
      - action: light.turn_on
        entity_id: light.hall
        data: {brightness_pct: "{% set n = 150 if now().hour < 20 else 40 %}{{ 100 if n > 100 else n }}"}
  a mark that a condition rules out:
    variables: {level: "{{ 'off' if now().hour < 6 else 40 }}"}
    actions:
      - if: "{{ level != 'off' }}"
        then: {action: light.turn_on, entity_id: light.hall, data: {brightness_pct: "{{ level }}"}}
  scaled afterwards:
    actions:
      - action: light.turn_on
        entity_id: light.hall
        data: {brightness_pct: "{{ (255 if now().hour < 20 else 128) / 2.55 // 1 }}"}
  beyond the editor's slider:
    actions:
      - {action: light.turn_on, entity_id: light.hall, data: {transition: 1800, color_temp_kelvin: 1900}}
  a mode behind a test for it:
    actions:
      - if: "{{ 'cool' in (state_attr('climate.lounge', 'hvac_modes') or []) }}"
        then: {action: climate.set_hvac_mode, entity_id: climate.lounge, data: {hvac_mode: cool}}
  a feature behind a variable:
    variables: {able: "{{ state_attr('cover.garage', 'supported_features') | int(0) }}"}
    actions: {if: "{{ able > 3 }}", then: {action: cover.stop_cover, entity_id: cover.garage}}
  options that are set as it runs:
    input_select: {playlist: {options: [none, empty]}}
    script:
      fill:
        alias: Fill
        sequence:
          - {action: input_select.set_options, entity_id: input_select.playlist, data: {options: [Jazz]}}
          - {action: input_select.select_option, entity_id: input_select.playlist, data: {option: Jazz}}
  one area of several has a light:
    actions: {action: light.turn_off, target: {area_id: [kitchen, hall]}}
  a script with its own fallback:
    script:
      tell:
        alias: Tell
        fields: {words: {required: true}, title: {default: Home}}
        sequence:
          - action: notify.mobile_app_phone
            data: {message: "{{ words | default('Hi') }}", title: "{{ title if title is defined else '' }}"}
      tell_all: {alias: Tell all, sequence: {action: script.tell}}
  a script that answers:
    script:
      ask: {alias: Ask, sequence: [{variables: {answer: {ok: 1}}}, {stop: "", response_variable: answer}]}
      asker:
        alias: Asker
        sequence: [{action: script.ask, response_variable: reply}, {condition: "{{ reply.ok == 1 }}"}]
