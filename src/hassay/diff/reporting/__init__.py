"""What a search found, and what it could not tell, in the owner's words."""
