"""Test a Home Assistant home before it goes live."""

__version__ = "0.1.0"
