"""What a home's automations, scripts and templates mean."""
