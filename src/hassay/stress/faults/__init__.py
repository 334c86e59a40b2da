"""One module a kind of fault: which trials show it, and what counts as harm."""
