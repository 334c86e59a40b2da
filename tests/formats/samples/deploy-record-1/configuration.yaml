homeassistant:
  time_zone: Europe/London
  packages: !include_dir_named packages
automation: !include automations.yaml
script: !include scripts.yaml
input_boolean:
  guest:
  lamp:
