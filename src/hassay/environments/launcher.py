"""What it takes to start an engine, in a local environment or in a container."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

PACKAGE = Path(__file__).resolve().parent.parent
ENGINE_SCRIPT = PACKAGE / "engine" / "launch.py"
TIME_MACHINE = "time-machine==3.6.0"
# The engine gets these and nothing of the host's, so tokens and locale cannot reach it.
ENGINE_VARIABLES = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "OPENBLAS_NUM_THREADS": "1",  # the engine forks, so it must have no threads
}


@dataclass(frozen=True)
class Launch:
    command: list[str]
    variables: dict[str, str] | None  # None inherits the host's
    stop: list[str] | None = None  # a command that ends what killing the process would leave
    inherited: tuple[int, ...] = ()  # open files that the engine is handed


class Launcher(Protocol):
    folder: Path  # in the cache, for what is known of this environment

    def launch(self) -> Launch: ...

    def install(self, requirements: list[str]) -> None: ...
