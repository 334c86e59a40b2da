"""The former place, until its last user has moved."""

from hassay.deploy.checkout.staging import Stage

__all__ = ["Stage"]
