"""Scenario tests: captured inputs at a frozen time, against stored outputs."""
