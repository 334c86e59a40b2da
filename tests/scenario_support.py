"""Scenario folders and small integrations for tests."""

import json
import shutil

from hassay.scenarios.run import Writes, run_scenario
from support import LATEST, ROOT, write

INTEGRATION = ROOT / "examples" / "integration"
SCENARIOS = INTEGRATION / "tests" / "scenarios"
LOCAL = {"CI": ""}


def example(folder, *names):
    """A copy of the example integration with only these scenarios; gives their folder."""
    others = {path.name for path in SCENARIOS.iterdir() if path.is_dir()} - set(names)
    shutil.copytree(INTEGRATION, folder, ignore=lambda *_: others, dirs_exist_ok=True)
    return folder / "tests" / "scenarios"


def read(path):
    return json.loads(path.read_text())


def edit(path, change):
    document = read(path)
    change(document)
    path.write_text(json.dumps(document))


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def run(folder, subjects, writes=Writes.MISSING):
    return run_scenario(folder, folder.parent, subjects, writes)


def scenario(folder, config, inputs=(), **environment):
    environment = {
        "start_time": "2026-06-15T17:30:00+01:00",
        "timezone": "Europe/London",
        "ha_version": LATEST,
        **environment,
    }
    files = {"config.json": config, "environment.json": environment, "inputs.json": list(inputs)}
    return write(folder, files)


def state(entity_id, value, **attributes):
    return {"entity_id": entity_id, "state": value, "attributes": attributes}


def download_of(folder):
    """What Home Assistant's button gives, for a folder's four parts."""
    data = {path.stem: read(path) for path in folder.glob("*.json")}
    del data["environment"]["format"]
    manifest = {"domain": data["environment"].pop("integration")}
    return {"home_assistant": {"version": LATEST}, "integration_manifest": manifest, "data": data}
