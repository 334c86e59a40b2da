"""Tier 2: how the configuration fits together."""
