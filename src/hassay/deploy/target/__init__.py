"""The folder that is deployed to, and what hassay reads and keeps there."""
