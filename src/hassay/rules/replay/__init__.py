"""What `hassay replay` finds in the new version of a home."""
