input_boolean:
  # A helper outlives a restart, which a scene made at run time would not.
  heating_paused:
    name: Heating paused
    icon: mdi:window-open

input_number:
  comfort_temperature:
    name: Comfort temperature
    min: 16
    max: 24
    step: 0.5
    unit_of_measurement: °C

schedule:
  heating:
    name: Heating
    monday: &working_day
      - {from: "06:30:00", to: "08:30:00"}
      - {from: "17:00:00", to: "22:00:00"}
    tuesday: *working_day
    wednesday: *working_day
    thursday: *working_day
    friday: *working_day
    saturday: &day_off
      - {from: "08:00:00", to: "22:30:00"}
    sunday: *day_off

automation:
  - id: heating_target
    alias: Set the heating target
    mode: queued
    triggers:
      - trigger: state
        entity_id: [schedule.heating, input_boolean.holiday]
        to: ["on", "off"]
      - trigger: state
        entity_id: input_number.comfort_temperature
    actions:
      - choose:
          - conditions:
              - condition: state
                entity_id: input_boolean.holiday
                state: "on"
            sequence:
              - action: climate.set_temperature
                target:
                  entity_id: climate.lounge
                data:
                  temperature: 10
          - conditions:
              - condition: state
                entity_id: schedule.heating
                state: "on"
            sequence:
              - action: climate.set_temperature
                target:
                  entity_id: climate.lounge
                data:
                  temperature: "{{ states('input_number.comfort_temperature') | float(20) }}"
        default:
          - action: climate.set_temperature
            target:
              entity_id: climate.lounge
            data:
              temperature: 15

  - id: heating_window
    alias: Pause heating while the window is open
    mode: queued
    triggers:
      - trigger: state
        entity_id: binary_sensor.lounge_window
        to: "on"
        for: "00:02:00"
        id: opened
      - trigger: state
        entity_id: binary_sensor.lounge_window
        to: "off"
        id: closed
    actions:
      - choose:
          - conditions:
              - condition: trigger
                id: opened
              - condition: state
                entity_id: climate.lounge
                state: heat
            sequence:
              - action: input_boolean.turn_on
                target:
                  entity_id: input_boolean.heating_paused
              - action: climate.set_hvac_mode
                target:
                  entity_id: climate.lounge
                data:
                  hvac_mode: "off"
          - conditions:
              - condition: trigger
                id: closed
              - condition: state
                entity_id: input_boolean.heating_paused
                state: "on"
            sequence:
              - action: climate.set_hvac_mode
                target:
                  entity_id: climate.lounge
                data:
                  hvac_mode: heat
              - action: input_boolean.turn_off
                target:
                  entity_id: input_boolean.heating_paused
