"""Writes src/hassay/ha/generated from Home Assistant's releases: `make facts`.

With no arguments it reads each shipped release again. With versions it reads those, and keeps
the rest as they are, which is how a release is added.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hassay.base.progress import Notice, emit, sent_to
from hassay.environments.environment import Environment
from hassay.environments.launcher import ENGINE_VARIABLES
from hassay.ha import tables
from hassay.report.progress import show

Sections = dict[str, dict[str, Any]]


def read(version: str) -> Sections:
    """Runs read_release.py in the release's environment, and installs what it asks for."""
    environment = Environment(version)
    command = [environment.python, "-s", "-B", Path(__file__).with_name("read_release.py")]
    with (
        tempfile.TemporaryDirectory(prefix="hassay-") as scratch,
        subprocess.Popen(
            command,
            env={
                **ENGINE_VARIABLES,
                "TMPDIR": scratch,
                "PYTHONPATH": str(tables.FOLDER.parents[2]),
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as reader,
    ):
        assert reader.stdin and reader.stdout
        for message in map(json.loads, reader.stdout):
            if "result" in message:
                sections: Sections = message["result"]
                return sections
            environment.install(message["install"])
            print("{}", file=reader.stdin, flush=True)
    raise SystemExit(f"Home Assistant {version} could not be read")


def shipped(version: str) -> Sections:
    return {section: tables.everything(section, version) for section in tables.SECTIONS}


def write(releases: dict[str, Sections]) -> None:
    """A line for each name, which holds its value only at the releases that changed it."""
    order = sorted(releases, key=tables.numbers)
    for section in tables.SECTIONS:
        lines = {}
        for name in sorted({name for facts in releases.values() for name in facts[section]}):
            changes, last = {}, None
            for version in order:
                if (value := releases[version][section].get(name)) != last:
                    changes[version] = last = value
            lines[name] = changes
        _write(section, lines)
    (tables.FOLDER / "releases.txt").write_text("\n".join(order) + "\n", encoding="utf-8")


def _write(name: str, entries: dict[str, Any]) -> None:
    lines = (f'"{key}":{_compact(value)}' for key, value in entries.items())
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    (tables.FOLDER / f"{name}.json").write_text(text, encoding="utf-8")


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def main(versions: list[str]) -> None:
    releases = {version: shipped(version) for version in tables.releases()}
    for version in versions or list(releases):
        emit(Notice(f"reading Home Assistant {version}"))
        releases[version] = read(version)
    write(releases)


if __name__ == "__main__":
    with sent_to(show):
        main(sys.argv[1:])
