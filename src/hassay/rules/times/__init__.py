"""Times of day, durations and clock changes."""
