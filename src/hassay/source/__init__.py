"""A configuration's files, as values that know where they were written."""
