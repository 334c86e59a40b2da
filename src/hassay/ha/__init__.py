"""Facts about Home Assistant's releases, which need no engine to read."""
