"""The two ways that a run ends with no verdict. Both exit 2."""


class CannotRun(Exception):
    """Bad input or a broken set-up stopped the run. The message names the file and the cause."""


class Crash(Exception):
    """A fault in hassay. It is no CannotRun, so that nothing takes it for the home's fault."""

    def __init__(self, summary: str, details: str = "") -> None:
        """`summary` holds none of the user's values. `details` may, and is for the crash log."""
        super().__init__(summary)
        self.details = details
