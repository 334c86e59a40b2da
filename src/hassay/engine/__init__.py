"""Runs in Home Assistant's interpreter. The only code that imports homeassistant."""
