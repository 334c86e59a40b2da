"""A request that the engine will not carry out."""


class Refusal(Exception):
    """The message is for the user. The home carries on."""
