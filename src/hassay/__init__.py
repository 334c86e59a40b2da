"""Test a Home Assistant home before it goes live."""

__version__ = "0.2.0"
