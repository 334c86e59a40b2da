"""Moved to hassay.replay.history.sources."""

from hassay.replay.history.sources import Source

__all__ = ["Source"]
