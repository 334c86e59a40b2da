automation:
  - {id: dim, alias: Dim, use_blueprint: {path: dim.yaml}}
script:
  slips:
    sequence:
      - {action: light.trun_on, entity_id: light.hall}
      - {action: script.turn_on, entity_id: script.gone}
      - {action: input_number.increment, entity_id: input_number.cups, data: {amount: 2}}
template:
  - sensor:
      - {name: Watts, state: "1", unit_of_measurement: W}
      - {name: Volts, state: "1", unit_of_measurement: V}
      - {name: Sum, state: "{{ none + 1 }}"}
sensor:
  - {platform: group, name: Sound, type: sum, entities: [sensor.watts]}
sensor more: !include sums.yaml
