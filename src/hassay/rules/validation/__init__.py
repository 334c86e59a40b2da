"""Tier 1: Home Assistant's own validation, as reported by the engine."""
