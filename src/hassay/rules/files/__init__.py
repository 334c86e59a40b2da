"""Whether each file is there, and is read as it was meant."""
