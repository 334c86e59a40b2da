"""A scenario's outputs against the stored ones."""
