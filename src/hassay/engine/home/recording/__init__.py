"""What a home does as it runs: its runs, its journal, and what it had to guess."""
