"""Sending Grafana's dashboards, and verifying them."""
