"""The cost of a snapshot of 10,000 entities on a real Home Assistant, beside a bare download."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from hassay.live.home import LiveHome
from hassay.snapshot.reading.capture import capture
from hassay.snapshot.refresh import refresh
from realhome import URL, HomeAssistant, Network

ENTITIES = 10_000


class Counting(LiveHome):
    requests = 0

    def config(self) -> dict[str, Any]:
        self.requests += 1
        return super().config()

    def ask_all(self, commands: list[dict[str, Any]], timeout: float = 300) -> list[Any]:
        self.requests += len(commands)
        return super().ask_all(commands, timeout)


def _measure(home: Counting, folder: Path) -> None:
    start = time.process_time()
    raw = capture(home)
    downloaded = time.process_time()
    refresh(folder, "snapshot.json", "entities.txt", raw, (), readings=False)
    download, whole = downloaded - start, time.process_time() - start
    size = (folder / "snapshot.json").stat().st_size / 1e6
    print(f"{len(raw['states']):,} entities, {home.requests} requests, {size:.1f} MB")
    print(f"{whole:.1f} s of CPU: {whole / download:.1f} times the download and its parsing")


def run() -> bool:
    with TemporaryDirectory() as scratch:
        config = Path(scratch, "config")
        config.mkdir()
        helpers = "".join(f"  switch_{n}: {{name: Switch {n}}}\n" for n in range(ENTITIES))
        (config / "configuration.yaml").write_text(f"input_boolean:\n{helpers}")
        server = HomeAssistant(config)
        with Network().entered():
            try:
                server.start()
                _measure(Counting(URL, server.token), Path(scratch))
            finally:
                server.stop()
    return True  # it has no target
