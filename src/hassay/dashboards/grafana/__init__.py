"""Grafana's dashboards and their queries."""
