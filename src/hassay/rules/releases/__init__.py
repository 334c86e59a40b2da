"""What a release of Home Assistant deprecates or takes away."""
