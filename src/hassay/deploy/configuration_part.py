"""The former place, until its last user has moved."""

from hassay.deploy.configuration.deployment import ConfigurationDeployment as ConfigurationPart

__all__ = ["ConfigurationPart"]
