"""The energy benchmark: scenarios, one referee, a proven bound, and planners."""
