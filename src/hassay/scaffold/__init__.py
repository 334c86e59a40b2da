"""`hassay init`: the files that put a repository under test and CI."""
