"""Results files, read, compared and drawn."""
