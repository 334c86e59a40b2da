"""The best plan, and the proof that none is better."""
