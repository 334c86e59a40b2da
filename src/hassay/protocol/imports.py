"""What importing a custom integration on one release showed."""

from typing import Literal, TypedDict

# On the engine's command line, it makes a process that only imports custom integrations.
IMPORTING = "imports"

Kind = Literal["failure", "missing package", "deprecation"]


class Imported(TypedDict):
    kind: Kind
    module: str  # the one that was being imported, within the integration
    file: str  # the integration's own in which it arose, from the integration's folder
    line: int
    message: str  # for a missing package, its name
