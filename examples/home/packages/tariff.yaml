input_boolean:
  peak_mode:
    name: Peak mode
    icon: mdi:flash-alert

template:
  - sensor:
      - name: TOU period
        unique_id: tou_period
        icon: mdi:clock-outline
        state: >
          {% from 'tariff.jinja' import period_at %}
          {{ period_at(now()) }}
      - name: TOU rate
        unique_id: tou_rate
        unit_of_measurement: GBP/kWh
        availability: "{{ has_value('sensor.tou_period') }}"
        state: >
          {{ {'peak': 0.42, 'offpeak': 0.09}.get(states('sensor.tou_period'), 0.27) }}
      - name: Running cost
        unique_id: running_cost
        unit_of_measurement: GBP/h
        availability: "{{ has_value('sensor.house_power') and has_value('sensor.tou_rate') }}"
        state: >
          {% set kilowatts = states('sensor.house_power') | float(0) / 1000 %}
          {{ (kilowatts * states('sensor.tou_rate') | float(0)) | round(2) }}

utility_meter:
  daily_energy:
    name: Daily energy
    unique_id: daily_energy
    source: sensor.house_energy
    cycle: daily
    tariffs: [offpeak, standard, peak]

automation:
  - id: tariff_follow
    alias: Follow the tariff
    mode: queued
    triggers:
      - trigger: state
        entity_id: sensor.tou_period
        to: [offpeak, standard, peak]
      - trigger: homeassistant
        event: start
    conditions:
      - condition: state
        entity_id: sensor.tou_period
        state: [offpeak, standard, peak]
    actions:
      - action: select.select_option
        target:
          entity_id: select.daily_energy
        data:
          option: "{{ states('sensor.tou_period') }}"
      - if:
          - condition: state
            entity_id: sensor.tou_period
            state: peak
        then:
          - action: input_boolean.turn_on
            target:
              entity_id: input_boolean.peak_mode
        else:
          - action: input_boolean.turn_off
            target:
              entity_id: input_boolean.peak_mode

  - id: peak_shed
    alias: Shed load at peak
    triggers:
      - trigger: state
        entity_id: input_boolean.peak_mode
        from: "off"
        to: "on"
    actions:
      - action: switch.turn_off
        target:
          label_id: heavy_load
      - condition: numeric_state
        entity_id: sensor.house_power
        above: 2000
      - action: script.notify_household
        data:
          title: Peak rate
          message: "The house is drawing {{ states('sensor.house_power') | int(0) }} W."

  - id: hot_water
    alias: Heat water off peak
    triggers:
      - trigger: time
        at: "03:30:00"
        id: start
      - trigger: time
        at: "05:55:00"
        id: stop
    actions:
      - choose:
          - conditions:
              - condition: trigger
                id: start
              - condition: state
                entity_id: input_boolean.holiday
                state: "off"
            sequence:
              - action: switch.turn_on
                target:
                  entity_id: switch.immersion_heater
          - conditions:
              - condition: trigger
                id: stop
            sequence:
              - action: switch.turn_off
                target:
                  entity_id: switch.immersion_heater
