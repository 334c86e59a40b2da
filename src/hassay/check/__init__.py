"""Runs the rules and decides which findings stand."""
