"""From a loaded configuration to a home that has started."""
