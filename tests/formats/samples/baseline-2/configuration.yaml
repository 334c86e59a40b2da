automation:
  - alias: Café lights
    triggers: {trigger: state, entity_id: binary_sensor.door}
    actions: {action: light.turn_on, entity_id: light.cafe}
