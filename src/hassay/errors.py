"""The error that users see as a message rather than a traceback."""


class CannotRun(Exception):
    """Bad input or a broken set-up stopped the run. The message names the file and the cause."""
