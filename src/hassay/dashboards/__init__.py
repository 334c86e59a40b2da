"""Reading dashboards."""
