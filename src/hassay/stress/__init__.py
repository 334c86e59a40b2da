"""`hassay stress`: outages, restarts, clock changes and quick succession."""
