"""Three-way merges of the repository's version of a file with the live one."""
