"""What exists in a live home."""
