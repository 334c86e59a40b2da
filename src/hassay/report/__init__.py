"""Findings and test results, in every output format."""
