homeassistant:
  name: Larch Cottage
  latitude: !secret latitude
  longitude: !secret longitude
  elevation: 60
  time_zone: Europe/London
  unit_system: metric
  country: GB
  currency: GBP
  packages: !include_dir_named packages

default_config:

frontend:
  themes: !include_dir_merge_named themes

automation: !include automations.yaml
script: !include scripts.yaml
scene: !include scenes.yaml

input_boolean:
  guest_mode:
    name: Guest mode
    icon: mdi:account-multiple

input_button:
  goodnight:
    name: Goodnight
    icon: mdi:weather-night

timer:
  bathroom_fan:
    name: Bathroom fan
    duration: "00:15:00"
    restore: true

mqtt:
  - sensor:
      name: Washer status
      unique_id: washer_status
      state_topic: home/washer/status
      device_class: enum
      options: [idle, washing, spinning]
  - sensor:
      name: Washer power
      unique_id: washer_power
      state_topic: home/washer/meter
      value_template: "{{ value_json.watts }}"
      device_class: power
      state_class: measurement
      unit_of_measurement: W

homekit:
  - name: Larch Cottage
    filter:
      include_domains: [light, climate]
      include_entities:
        - cover.lounge_blind
        - input_boolean.peak_mode
        - lock.front_door

# The connection itself is set up in the UI.
influxdb:
  max_retries: 3
  include:
    entities:
      - input_boolean.peak_mode
      - sensor.bathroom_humidity
      - sensor.house_power
      - sensor.tou_period
      - sensor.tou_rate
      - sensor.washer_power
