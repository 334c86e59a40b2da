# The battery trades on a market tariff, whose sensors list the next 24 hours in `forecast`.
# `hassay bench run --planner home` scores this automation; [energy] in hassay.toml wires it up.
automation:
  - id: battery_steer
    alias: Steer the battery
    mode: queued
    triggers:
      - trigger: state
        entity_id:
          - sensor.battery_level
          - sensor.battery_import_price
          - sensor.battery_export_price
    conditions:
      - condition: template
        value_template: >
          {{ has_value('sensor.battery_import_price')
             and has_value('sensor.battery_export_price')
             and has_value('select.inverter_mode')
             and has_value('number.battery_target') }}
    actions:
      - variables:
          price: "{{ states('sensor.battery_import_price') | float(0) }}"
          ahead: >
            {{ (state_attr('sensor.battery_import_price', 'forecast') or [{'value': price}])
               | map(attribute='value') | sort }}
          # A kWh that goes through the battery loses about 15%.
          cheap: "{{ ahead[(ahead | count) // 6] }}"
          dear: "{{ ahead[(ahead | count) * 2 // 3] }}"
          buy: "{{ price < 0 or (price <= cheap and price < dear * 0.85) }}"
          sell: "{{ not buy and states('sensor.battery_export_price') | float(0) > dear / 0.85 }}"
          # Leave room for tomorrow's sun.
          fill_to: "{{ 50 if states('sensor.solar_forecast') | float(0) > 15 else 100 }}"
          is_low: "{{ states('sensor.battery_level') | float(100) < fill_to }}"
      - action: number.set_value
        target:
          entity_id: number.battery_target
        data:
          value: "{{ 10 if sell else fill_to }}"
      - action: select.select_option
        target:
          entity_id: select.inverter_mode
        data:
          option: >
            {% if sell %} Force export
            {% elif buy and is_low %} Force charge
            {% elif buy %} Hold
            {% else %} Self use
            {% endif %}
