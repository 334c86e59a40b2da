"""Calls that cannot work: their targets, their data and their responses."""
