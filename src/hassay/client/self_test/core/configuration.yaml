input_boolean: {kept: , dark: }
counter: {noon: , later: }
template:
  - sensor: {name: Computed, state: "{{ states('input_boolean.dark') }}"}
  - sensor: {name: Faulty, state: "{{ 1 / (now().year * 0) }}"}
script:
  never_run:
    sequence: {delay: "{{ no_such_function() }}"}
automation:
  - id: call
    use_blueprint: {path: call.yaml, input: {light: light.hall}}
  - id: step_raises
    triggers: {trigger: event, event_type: step_raises}
    actions: {delay: "{{ 1 / 0 }}"}
  - id: variable_raises
    variables: {a: "{{ 1 / 0 }}"}
    triggers: {trigger: event, event_type: variable_raises}
    actions: []
  - id: condition_raises
    triggers: {trigger: event, event_type: condition_raises}
    conditions: "{{ 1 / 0 }}"
    actions: []
  - id: trigger_raises
    triggers: {trigger: template, value_template: "{{ 1 / (states('sensor.n') | int(1)) > 1 }}"}
    actions: []
  - id: handled
    triggers: {trigger: event, event_type: handled}
    actions: {action: notify.phone, data: {message: hello}, continue_on_error: true}
  - id: conditions
    triggers: {trigger: event, event_type: conditions}
    conditions:
      or:
        - {condition: state, entity_id: input_boolean.dark, state: "on"}
        - {condition: trigger, id: never}
        - "{{ states('input_number.undefined') == 'never' }}"
    actions: []
  - id: device
    triggers:
      - {trigger: device, domain: zha, device_id: remote, type: pressed}
      - {trigger: conversation, command: hello}
      - {trigger: light.turned_on, target: {entity_id: light.porch}, options: {}}
    conditions:
      - {condition: device, domain: zwave_js, device_id: remote, type: alive}
      - {condition: outside.is_ready}
      - not: {condition: light.is_on, target: {entity_id: light.shed}, options: {}}
    actions: {domain: mobile_app, device_id: remote, type: notify, message: hello}
  - id: private
    variables: {password: self-test-7f3a91}
    triggers: {trigger: event, event_type: private}
    actions: {action: notify.tablet, data: {message: "{{ password | base64_encode }}"}}
  - id: noon
    triggers: {trigger: time, at: "12:00:00"}
    actions: {action: counter.increment, entity_id: counter.noon}
  - id: later
    triggers: {trigger: time, at: "12:01:00"}
    actions: {action: counter.increment, entity_id: counter.later}
  - id: start
    triggers: {trigger: homeassistant, event: start}
    actions:
      - delay: 5
      - repeat:
          until: {condition: state, entity_id: input_boolean.kept, state: "off"}
          sequence: [{action: input_boolean.turn_off, entity_id: input_boolean.kept}, {delay: 5}]
