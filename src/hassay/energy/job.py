"""What a run asks of every worker."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from hassay.privacy.credentials import MASK, mask_credentials

_SECRET_ARGUMENT = re.compile(
    r"""(?i)((?:\s-[\w-]*(?:password|token|key|secret)[ =]|(?:password|token|key|secret)=))"""
    r"""("[^"]*"|'[^']*'|\S+)"""
)
_URL = re.compile(r"://\S+")
_SHORTEST_SECRET = 4


@dataclass(frozen=True)
class Job:
    planner: str = "optimal"
    timeout: float = 300  # for one plan
    time_limit: float = 30  # for one solve
    full_debug: bool = False
    home: Path = Path()
    integration: Path | None = None
    ha_version: str | None = None
    folder: Path = field(default_factory=Path.cwd)
    # A cluster outlives a run, and must not answer the next one with the code that this one loaded.
    token: str = field(default_factory=lambda: uuid4().hex)

    @property
    def label(self) -> str:
        """The planner's name for results and pages, which get shared."""
        return mask_credentials(_SECRET_ARGUMENT.sub(rf"\1{MASK}", self.planner))

    def masked(self, error: str) -> str:
        """A planner's error may quote its own arguments, or a URL that it called."""
        given = [match[2].strip("\"'") for match in _SECRET_ARGUMENT.finditer(self.planner)]
        for secret in sorted(given, key=len, reverse=True):
            error = error.replace(secret, MASK) if len(secret) >= _SHORTEST_SECRET else error
        return _URL.sub(lambda url: mask_credentials(url[0]), error)
