"""Builds Home Assistant environments, starts the engine and talks to it."""
