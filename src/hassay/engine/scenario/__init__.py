"""Homes made from a scenario: captured inputs, a frozen or real clock, and a config entry."""
