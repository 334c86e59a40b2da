"""Edits made on the live side: finding them, and merging them into the repository."""
