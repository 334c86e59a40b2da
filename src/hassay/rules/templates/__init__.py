"""Templates and macro files."""
