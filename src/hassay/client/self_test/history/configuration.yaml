sensor:
  - platform: history_stats
    name: Opened
    entity_id: binary_sensor.door
    state: "on"
    type: count
    start: "{{ today_at() }}"
    end: "{{ now() }}"
  - platform: filter
    name: Filtered
    entity_id: sensor.n
    filters: {filter: outlier, window_size: 4, radius: 100}
