"""A diagnostics download, as a scenario and as four files."""

import dataclasses
from pathlib import Path
from typing import Any

from hassay.base.documents import checked, read_json
from hassay.base.errors import CannotRun
from hassay.base.files import write_together
from hassay.base.wording import count, some
from hassay.scenarios import folders
from hassay.scenarios.adapter import Adapter
from hassay.scenarios.capturing.sanitise import without_secrets
from hassay.scenarios.model import FORMAT, PARTS, Scenario, parse


@dataclasses.dataclass(frozen=True)
class Download:
    scenario: Scenario
    environment: dict[str, Any]  # as it is to be written
    removed: list[str]  # where secrets were

    @property
    def removal(self) -> str:
        return f"{count(len(self.removed), 'secret')}: {some(self.removed, 20)}"

    def rounded(self, adapter: Adapter) -> Scenario:
        """With its outputs as a run would store them."""
        adapter.entry(self.scenario)  # which refuses settings that it cannot read
        outputs = self.scenario.outputs
        return dataclasses.replace(self.scenario, outputs=outputs and adapter.outputs(outputs))


def read_download(file: Path, place: Path, root: Path) -> Download:
    """`place` is the scenario's folder, or the file itself if it has none."""
    name = folders.shown(file, root)
    return unpack(read_json(file, name, folders.MAX_BYTES), place, name)


def unpack(document: Any, path: Path, name: str) -> Download:
    """Takes the payload with or without Home Assistant's envelope around it."""
    envelope = checked(dict[str, Any], document, name)
    prefix = "data." if "data" in envelope else ""
    payload = checked(dict[str, Any], envelope.get("data", envelope), f"{name}: data")
    for part in PARTS[:-1]:
        if part not in payload:
            raise CannotRun(
                f"{name}: {prefix}{part} is missing; for an integration whose diagnostics lack "
                "it, capture the scenario with `hassay scenario new`"
            )
    files = {part: f"{name}: {prefix}{part}" for part in PARTS}
    parts = {part: payload[part] for part in PARTS if part != "outputs" or payload.get(part)}
    parts["environment"] = {
        "format": FORMAT,
        **_from_envelope(envelope),
        **checked(dict[str, Any], parts["environment"], files["environment"]),
    }
    parts["inputs"] = parse(path, parts, files).inputs  # without contexts, which name users
    parts, removed = without_secrets(parts)
    return Download(parse(path, parts, files), parts["environment"], removed)


def _from_envelope(envelope: dict[str, Any]) -> dict[str, Any]:
    places = {
        "ha_version": ("home_assistant", "version"),
        "timezone": ("home_assistant", "timezone"),
        "integration": ("integration_manifest", "domain"),
    }
    return {
        key: envelope[section][field]
        for key, (section, field) in places.items()
        if isinstance(envelope.get(section), dict) and field in envelope[section]
    }


def write_parts(download: Download, scenario: Scenario, folder: Path, replace: bool) -> None:
    """Files that are there already stay, unless `replace`; equal ones are an interrupted split."""
    parts: dict[str, Any] = {
        "config": scenario.config,
        "environment": download.environment,
        "inputs": scenario.inputs,
        "outputs": scenario.outputs,
    }
    for part, value in parts.items():
        path = folder / f"{part}.json"
        is_other = path.is_file() and path.read_bytes() != folders.text_of(part, value).encode()
        if is_other and not replace:
            raise CannotRun(
                f"{folders.shown(path, Path.cwd())} would be overwritten by {folders.DOWNLOAD}; "
                "give the download a folder of its own, or pass --snapshot-update"
            )
    texts = {p: folders.text_of(p, value) for p, value in parts.items() if value is not None}
    write_together({folder / f"{part}.json": text for part, text in texts.items()})
    if scenario.outputs is None:
        (folder / "outputs.json").unlink(missing_ok=True)  # those of another capture
