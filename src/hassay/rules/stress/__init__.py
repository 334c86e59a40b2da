"""What `hassay stress` reproduces."""
