"""Making a scenario from a live home or a diagnostics download."""
