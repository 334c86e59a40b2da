"""`hassay scenario new`: a scenario from a live home, or a skeleton to fill in."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hassay.base.errors import CannotRun
from hassay.base.wording import some
from hassay.ha.domains import ENTITY_ID, HELPERS, domain_of
from hassay.live.home import LiveHome
from hassay.privacy.absence import Absence
from hassay.privacy.documents import private_values_in_data
from hassay.privacy.masking import remember
from hassay.project.project import Project
from hassay.project.ui.flows import flows_in
from hassay.scenarios import folders
from hassay.scenarios.capturing.download import Download, unpack, write_parts
from hassay.scenarios.capturing.sanitise import as_input
from hassay.scenarios.comparing.values import State, texts_in
from hassay.scenarios.model import PARTS
from hassay.scenarios.subjects import Subjects

# The engine works these out, from the time or from the configuration.
_NEVER_INPUTS = ("automation", "script", "scene", "sun", "zone")


def new_folder(tests: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w .-]{0,99}", name):
        raise CannotRun(f"{name!r} cannot name a scenario; use letters, digits, - and _")
    folder = tests / "scenarios" / name
    if folder.exists():
        raise CannotRun(f"{folder} exists already")
    return folder


def skeleton(domain: str | None, zone: str, version: str | None) -> dict[str, Any]:
    environment = {
        "timezone": zone,
        "start_time": _now(),
        "integration": domain,
        "ha_version": version,
    }
    example = {"entity_id": "sensor.example", "state": "0", "attributes": {}}
    return {
        "config": {"data": {}, "options": {}} if domain else {"outputs": []},
        "environment": {key: value for key, value in environment.items() if value},
        "inputs": [example],
    }


def of_configuration(home: LiveHome, project: Project) -> dict[str, Any]:
    """The states that the configuration reads and does not compute, and its helpers'."""
    config, defined = home.config(), project.inventory.defined
    wanted = {reference.name for reference in project.references.of("entity")} - defined.keys()
    wanted |= {name for name in defined if domain_of(name) in HELPERS - {"schedule", "timer"}}
    inputs = _states(home, wanted, project)
    if not inputs:
        raise CannotRun(f"{home.url} has none of the entities that this configuration names")
    return {
        "config": {"outputs": []},
        "environment": {
            "timezone": config["time_zone"],
            "ha_version": config["version"],
            "start_time": _now(),
        },
        "inputs": inputs,
    }


def of_integration(home: LiveHome, domain: str, chosen: str | None) -> dict[str, Any]:
    entry = _only_entry(home, domain, chosen)
    config, document = home.config(), home.diagnostics(entry["entry_id"])
    payload = document["data"] if isinstance(document["data"], dict) else {}
    if not all(part in payload for part in PARTS[:-1]):
        held = (payload.get(key) for key in ("entry", "config_entry"))
        stored = next((one for one in held if isinstance(one, dict) and "data" in one), None)
        if stored is None:
            raise CannotRun(
                f"the diagnostics of {domain} do not hold its config entry; "
                "pass --skeleton, and write config.json yourself"
            )
        keys = ("title", "data", "options", "subentries", "version", "minor_version")
        settings = {key: stored[key] for key in keys if key in stored}
        named = set(filter(ENTITY_ID.fullmatch, texts_in(settings)))
        payload = {
            "config": settings,
            "environment": {"start_time": _now()},
            "inputs": _states(home, named),
        }
    if isinstance(payload["environment"], dict):
        payload["environment"] = _core_settings(config) | payload["environment"]
    return {**document, "data": payload}


def save(document: dict[str, Any], folder: Path, subjects: Subjects) -> Download:
    download = unpack(document, folder, "the capture")
    scenario = download.rounded(subjects.adapter_for(download.scenario))
    write_parts(download, scenario, folder, replace=False)
    folders.read_folder(folder, Path.cwd())
    return download


def _only_entry(home: LiveHome, domain: str, chosen: str | None) -> dict[str, Any]:
    entries: list[dict[str, Any]] = home.ask("config_entries/get", domain=domain)
    found = [entry for entry in entries if chosen in (None, entry["entry_id"], entry["title"])]
    if not entries:
        raise CannotRun(f"{home.url} has no entry of {domain}")
    if len(found) != 1:
        names = some(f"{entry['title']} ({entry['entry_id']})" for entry in entries)
        raise CannotRun(f"choose an entry of {domain} with --entry: {names}")
    return found[0]


def _core_settings(config: dict[str, Any]) -> dict[str, Any]:
    settings = {key: config[key] for key in ("currency", "country", "language") if config.get(key)}
    is_metric = config["unit_system"]["temperature"] == "°C"
    # To a whole degree, as in a snapshot, so that the folder does not give the address away.
    place = {key: round(config[key]) for key in ("latitude", "longitude")}
    return {**settings, **place, "unit_system": "metric" if is_metric else "us_customary"}


def _states(home: LiveHome, wanted: set[str], project: Project | None = None) -> list[State]:
    """Outputs are worked out from these afterwards, so they may differ from the home's own."""
    raw = {"states": home.ask("get_states"), "entities": home.ask("config/entity_registry/list")}
    remember(private_values_in_data(raw["states"]))
    absence = Absence(raw["states"], raw["entities"], flows_in(project, raw) if project else {})
    place = [home.config()[key] for key in ("latitude", "longitude")]
    return [
        as_input(state, absence, place)
        for state in raw["states"]
        if state["entity_id"] in wanted and domain_of(state["entity_id"]) not in _NEVER_INPUTS
    ]


def _now() -> str:
    return datetime.now(UTC).isoformat()
