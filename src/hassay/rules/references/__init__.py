"""What the configuration names, against what exists."""
