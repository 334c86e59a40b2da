"""`hassay check` on ten copies of the largest home in one, beside one copy.

Each copy has ids and names of its own, and so its own templates. The first run has nothing kept.
"""

import json
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from homes import copied, edits_to
from measuring import HASSAY, VERSION, expecting, measure
from targets import TENFOLD

from hassay.ha.domains import ENTITY_DOMAINS, HELPERS
from hassay.project.project import Project

COPIES = 10
LISTED = ("automation", "binary_sensor", "scene", "sensor", "template")
NAMED = (*sorted(HELPERS), "group", "script", "utility_meter")
_ENTITY = re.compile(rf"\b({'|'.join(sorted(ENTITY_DOMAINS - {'sun', 'zone'}))})\.[a-z0-9_]+")
_NAMES = ("alias", "id", "name", "unique_id", "webhook_id", "default_entity_id")


def largest(homes: list[Path]) -> Path:
    return max(homes, key=lambda home: sum(map(len, Project(home).sources.texts.values())))


def run(homes: list[Path]) -> bool:
    source = largest(homes)
    costs = {}
    for copies in (1, COPIES):
        with copied(source) as original, TemporaryDirectory() as folder:
            home = Path(folder)
            multiply(original, home, copies)
            command = [*HASSAY, "check", home, "--ha-version", VERSION]
            first = expecting("Rehearsed", measure(command))
            edits_to(home, 1)[0](home)
            costs[copies] = first, expecting("Rehearsed", measure(command))
        print(next(line for line in first.output.splitlines() if line.startswith("Checked")))
        print(
            *(
                f"{c.seconds:.1f} s ({c.processor:.1f} of processor), {c.megabytes:.0f} MB;"
                for c in costs[copies]
            )
        )
    verdicts = [
        TENFOLD["check"].judge(f"{source.name} ten times, {when}", large.seconds / small.seconds)
        for when, small, large in zip(("first run", "after an edit"), *costs.values(), strict=True)
    ]
    return all(verdicts)


def multiply(original: Path, home: Path, copies: int) -> None:
    configuration = Project(original).configuration
    for folder in ("blueprints", "custom_templates"):
        if (original / folder).is_dir():
            shutil.copytree(original / folder, home / folder, copy_function=shutil.copyfile)
    (home / "packages").mkdir()
    (home / "configuration.yaml").write_text(
        "homeassistant:\n  packages: !include_dir_named packages\n"
    )
    for copy in range(copies):
        for domain in (*LISTED, *NAMED):
            if domain in LISTED:
                body = [_renamed(entry.plain(), copy) for entry in configuration.listed(domain)]
            else:
                named = configuration.named(domain)
                body = {f"{key.value}_{copy}": _renamed(e.plain(), copy) for key, e in named}
            text = json.dumps({domain: body}, indent=1, default=str, ensure_ascii=False)
            if body:
                (home / "packages" / f"{domain}_{copy}.yaml").write_text(f"{text}\n")


def _renamed(value: Any, copy: int, key: object = None) -> Any:
    if isinstance(value, dict):
        return {_renamed(k, copy): _renamed(child, copy, k) for k, child in value.items()}
    if isinstance(value, list):
        return [_renamed(child, copy, key) for child in value]
    is_action = key in ("action", "service") and not re.match(r"script\.(?!turn_)", str(value))
    if not isinstance(value, str) or is_action:
        return value
    return f"{value}_{copy}" if key in _NAMES else _ENTITY.sub(rf"\g<0>_{copy}", value)
