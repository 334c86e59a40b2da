"""A running home: its boot, its verbs, and the record of what it did."""
