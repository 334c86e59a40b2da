"""What is private, and how it is masked."""
