notify_household:
  alias: Notify household
  mode: queued
  fields:
    title:
      required: true
      selector:
        text:
    message:
      required: true
      selector:
        text:
  sequence:
    - action: notify.mobile_app_alex_phone
      data:
        title: "{{ title }}"
        message: "{{ message }}"
      continue_on_error: true
    - action: notify.mobile_app_sam_phone
      data:
        title: "{{ title }}"
        message: "{{ message }}"

lock_up:
  alias: Lock up
  icon: mdi:shield-moon
  sequence:
    - action: light.turn_off
      target:
        floor_id: ground
    - action: light.turn_on
      target:
        label_id: night_light
      data:
        brightness_pct: 5
    - if:
        - condition: state
          entity_id: binary_sensor.front_door
          state: "on"
      then:
        - action: script.notify_household
          data:
            title: Lock up
            message: The front door is open. It will lock if you shut it within five minutes.
        - wait_for_trigger:
            - trigger: state
              entity_id: binary_sensor.front_door
              to: "off"
          timeout: "00:05:00"
          continue_on_timeout: false
    - action: lock.lock
      target:
        entity_id: lock.front_door
