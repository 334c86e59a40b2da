"""Proves, once for each environment, that hassay's patches still take hold in that release.

A patch may find its target and yet never be called, and then a test would pass on anything.
"""

from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from threading import Lock

from hassay.base.cache import digest
from hassay.base.errors import Crash
from hassay.client.engine_input import describe
from hassay.client.home import DEFAULT_START, Home
from hassay.client.process import EngineProcess, RequestRefused, UnsupportedRelease
from hassay.client.self_test.trials import BY_HOME
from hassay.environments.launcher import PACKAGE, Launcher
from hassay.project.project import Project
from hassay.protocol import HISTORY_READERS, EngineInput, NodeTable, StateUpdate

_SECONDS = 600
_one_at_a_time = Lock()


def require_supported(launcher: Launcher, version: str, world: EngineInput | None) -> None:
    """History and MQTT need packages of their own, so they wait until a home uses them."""
    homes = ["core"]
    if world and "mqtt_entities" in world:
        homes.append("mqtt")
    if world and any(
        isinstance(row[1], str) and row[1] in HISTORY_READERS for row in world["nodes"]
    ):
        homes.append("history")
    with _one_at_a_time:
        for name in homes:
            passed = launcher.folder / "self-test" / f"{name}-{_engine_digest()}"
            if not passed.exists():
                run_self_test(launcher, version, name)
                with suppress(OSError):  # it is only run again
                    passed.parent.mkdir(exist_ok=True)
                    passed.touch()


def run_self_test(launcher: Launcher, version: str, name: str) -> None:
    with closing(EngineProcess(launcher)) as process:

        def open_home(given: dict[str, str], inspect: bool = False) -> Home:
            states = {entity_id: StateUpdate(state=state) for entity_id, state in given.items()}
            opening = {"at": DEFAULT_START, "given": states, "cold": False, "inspect": inspect}
            return Home(process, _SECONDS, opening)

        engine = process.within(_SECONDS)
        try:
            engine.load(describe(Project(Path(__file__).with_name(name), version), NodeTable()))
            with closing(BY_HOME[name](engine, open_home)) as claims:
                failed = next((claim for claim, holds in claims if not holds), None)
        except (Crash, RequestRefused) as error:
            raise UnsupportedRelease(version, f"its self-test stopped: {error}") from error
    if failed:
        raise UnsupportedRelease(version, f'its self-test fails at "{failed}"')


@cache
def _engine_digest() -> str:
    files = sorted((PACKAGE / "engine").rglob("*.py"))
    return digest(*(file.read_text(encoding="utf-8") for file in files))
