"""Python tests: running them through pytest, and the rules that they are held to."""
