"""`hassay replay`: history in, a difference in behaviour out."""
