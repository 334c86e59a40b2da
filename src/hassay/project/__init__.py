"""A user's repository: settings, configuration, secrets and what they refer to."""
