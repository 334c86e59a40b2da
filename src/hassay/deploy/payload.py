"""The former place, until its last user has moved."""

from hassay.deploy.checkout.payload import Payload

__all__ = ["Payload"]
