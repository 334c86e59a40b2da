"""Tier 0: the files themselves."""
