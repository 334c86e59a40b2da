"""Home Assistant's own dashboards."""
