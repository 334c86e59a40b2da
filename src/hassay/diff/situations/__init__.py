"""Situations in which two versions may part ways, worked out from the logic of both."""
