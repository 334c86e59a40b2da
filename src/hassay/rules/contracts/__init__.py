"""What scripts and blueprints ask of those who use them, and files that nothing uses."""
