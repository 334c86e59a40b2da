- id: evening
  name: Evening
  entities:
    light.lounge_ceiling:
      state: "off"
    light.lounge_lamp:
      state: "on"
      brightness: 140
      color_mode: color_temp
      color_temp_kelvin: 2500
    cover.lounge_blind:
      state: closed
      current_position: 0
