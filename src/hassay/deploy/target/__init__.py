"""The folder that is deployed to, and what hassay reads and keeps there."""

from hassay.deploy.target.folder import Target

__all__ = ["Target"]
