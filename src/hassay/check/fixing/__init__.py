"""`hassay check --fix`: the edits that are certain, and making them."""
