"""`hassay sim`: a configuration or a scenario, running in real time for a browser."""
