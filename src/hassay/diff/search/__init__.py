"""Runs situations on both versions, and keeps what differs and how far each change was tried."""
