"""Triggers, conditions and steps that cannot do what they say."""
