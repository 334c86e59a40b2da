"""What a run asks of every worker."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from hassay.credentials import MASK, mask_credentials

_SECRET_ARGUMENT = re.compile(
    r"""(?i)((?:\s-[\w-]*(?:password|token|key|secret)[ =]|(?:password|token|key|secret)=))"""
    r"""("[^"]*"|'[^']*'|\S+)"""
)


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
