"""The host's side of the engine: processes, their pool, and a running home."""
