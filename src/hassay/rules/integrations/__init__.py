"""What Home Assistant's integrations refuse, or fail to set up."""
