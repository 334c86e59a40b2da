"""What importing a custom integration on one release showed."""

from typing import Literal, TypedDict

# On the engine's command line, it makes a process that only imports custom integrations.
IMPORTING = "imports"

# The last two are read from the source: a name that importing needs, and one that a function does.
Kind = Literal["failure", "missing package", "deprecation", "missing import", "missing name"]


class Imported(TypedDict):
    kind: Kind
    module: str  # the one that was being imported, within the integration
    file: str  # the integration's own in which it arose, from the integration's folder
    line: int
    message: str  # for what is missing, its name
