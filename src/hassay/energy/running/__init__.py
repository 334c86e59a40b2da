"""Putting every scenario through a planner, and keeping what comes of it."""
