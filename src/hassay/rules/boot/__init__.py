"""Tier 4: the first ten minutes, as reported by the engine."""
