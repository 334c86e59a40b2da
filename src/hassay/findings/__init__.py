"""Findings: their places and identity, which of them stand, and the baseline."""
