"""The engine as a process: its pipes, its isolation, its imports and its limits."""
