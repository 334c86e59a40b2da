blueprint:
  name: Left open
  description: Tells the household when a door has stood open for a while.
  domain: automation
  input:
    door:
      name: Door
      selector:
        entity:
          filter:
            domain: binary_sensor
    minutes:
      name: Minutes
      default: 10
      selector:
        number:
          min: 1
          max: 120

triggers:
  - trigger: state
    entity_id: !input door
    to: "on"
    for:
      minutes: !input minutes

actions:
  - action: script.notify_household
    data:
      title: Left open
      message: "{{ trigger.to_state.name }} is still open."
