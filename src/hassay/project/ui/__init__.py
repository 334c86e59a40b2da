"""What a home's owner made in the UI."""
