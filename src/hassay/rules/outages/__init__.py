"""What happens when a device drops out and comes back."""
