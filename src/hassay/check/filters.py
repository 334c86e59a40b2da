"""Moved to hassay.findings.filters."""

from hassay.findings.filters import filter_findings

__all__ = ["filter_findings"]
