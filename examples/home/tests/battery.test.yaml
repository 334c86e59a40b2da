tests:
  - name: the battery charges while the grid pays for it, then goes back to self use
    steps:
      - set: {sensor.battery_import_price: "-0.02"}
      - expect: {select.inverter_mode: Force charge, number.battery_target: "100.0"}
      - set: {sensor.battery_import_price: "0.3"}
      - expect: {select.inverter_mode: Self use}

  - name: the battery exports when that pays more than it would save
    steps:
      - set: {sensor.battery_export_price: "0.6"}
      - expect_calls:
          - {action: number.set_value, entity_id: number.battery_target, data: {value: 10}}
          - action: select.select_option
            entity_id: select.inverter_mode
            data: {option: Force export}
