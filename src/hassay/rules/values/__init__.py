"""States and values that cannot be what they are taken for."""
