"""snapshot.json and entities.txt as text."""

import json
from pathlib import Path
from typing import Any

from hassay.base.files import write_together

Data = dict[str, Any]


def entity_ids(snapshot: Data) -> set[str]:
    return {item["entity_id"] for part in ("states", "entities") for item in snapshot.get(part, ())}


def write_snapshot(snapshot: Data, json_path: Path, list_path: Path) -> None:
    ids = "".join(f"{name}\n" for name in sorted(entity_ids(snapshot)))
    write_together({json_path: _as_json(snapshot), list_path: ids})


def _as_json(snapshot: Data) -> str:
    """One item a line, so that a diff shows what changed."""

    def dump(value: Any) -> str:
        if isinstance(value, dict):  # the id leads its line
            keys = sorted(value, key=lambda key: (key not in ("entity_id", "id"), key))
            return "{" + ", ".join(f"{dump(key)}: {dump(value[key])}" for key in keys) + "}"
        return json.dumps(value, ensure_ascii=False, sort_keys=True)

    def as_it_is(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def spread(name: str, part: Any) -> str:
        # A helper's variables are worked out in the order in which they are written.
        item_text = as_it_is if name == "helper_entries" else dump
        if part and isinstance(part, list):
            return "[\n" + ",\n".join(f"    {item_text(item)}" for item in part) + "\n  ]"
        if part and isinstance(part, dict):
            lines = (f"    {dump(key)}: {dump(part[key])}" for key in sorted(part))
            return "{\n" + ",\n".join(lines) + "\n  }"
        return dump(part)

    return (
        "{\n" + ",\n".join(f'  "{k}": {spread(k, part)}' for k, part in snapshot.items()) + "\n}\n"
    )
