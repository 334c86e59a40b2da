"""The repository, its private copy for the gate, and which of its files are sent."""
