soak:
  alias: Soak
  sequence:
    - delay: 600
