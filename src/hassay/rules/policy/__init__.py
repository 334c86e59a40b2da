"""The home's own lists of required, forbidden and allowed entities."""
