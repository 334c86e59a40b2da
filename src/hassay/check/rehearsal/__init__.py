"""The rehearsal: every automation, script and computed entity is run, to see what fails."""
