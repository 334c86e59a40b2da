"""Sending Home Assistant's own files, and bringing them into use."""
