"""Behaviour tests: YAML files, the pytest plugin and coverage."""
