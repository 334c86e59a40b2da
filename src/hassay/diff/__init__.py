"""`hassay diff`: what a change does differently, in situations that are worked out from it."""
