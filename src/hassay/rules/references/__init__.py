"""Tier 3: what the configuration names, against what exists."""
