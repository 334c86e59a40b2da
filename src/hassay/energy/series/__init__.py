"""A real series, read from CSV."""
