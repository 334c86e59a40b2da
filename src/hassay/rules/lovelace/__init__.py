"""Lovelace dashboards and their cards."""
