"""A home in real time, behind Home Assistant's own frontend."""
