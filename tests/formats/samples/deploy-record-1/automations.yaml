- id: welcome
  alias: Welcome in
  triggers:
    - trigger: state
      entity_id: input_boolean.guest
      to: "on"
  actions:
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.lamp
