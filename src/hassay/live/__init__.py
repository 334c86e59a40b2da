"""Clients for a running Home Assistant, its host's shell, and Grafana."""
