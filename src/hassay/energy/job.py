"""What a run asks of every worker."""

from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from hassay.privacy.documents import private_values_in_text
from hassay.privacy.masking import mask, remember


@dataclass(frozen=True)
class Job:
    planner: str = "optimal"
    timeout: float = 300  # for one plan
    time_limit: float = 30  # to solve one scenario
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
        return mask(self.planner)

    def masked(self, error: str) -> str:
        """A planner's error may quote its own arguments, or a URL that it called."""
        remember(private_values_in_text(self.planner))
        return mask(error)
