"""Plumbing that knows nothing of Home Assistant."""
