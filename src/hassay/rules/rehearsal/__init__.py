"""What goes wrong when each automation, script and computed entity is run."""
