"""Runs that loop, fight, raise or are lost."""
