"""Scenario files and templates: generated, written by hand, or Predbat's."""
