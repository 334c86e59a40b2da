"""Ids and aliases that are missing or used twice."""
