"""The JSON Schema of a test file, for editors."""

import json
from typing import Any

from hassay.testing.model import BehaviourFile


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "minProperties": 1}
    return (
        json.dumps(schema | _with_placeholders(BehaviourFile.model_json_schema()), indent=2) + "\n"
    )


def _with_placeholders(schema: dict[str, Any]) -> dict[str, Any]:
    """Any value of a step may be a case's `<name>`."""
    for name, definition in schema["$defs"].items():
        for key, value in definition["properties"].items():
            if name != "BehaviourTest" or key == "given":
                placeholder = {"type": "string", "pattern": r"^<\w+>$"}
                definition["properties"][key] = {"anyOf": [value, placeholder]}
    test = schema["$defs"]["BehaviourTest"]
    for steps in (test["properties"]["steps"], schema["properties"]["setup"]):
        steps["items"] = {"anyOf": [steps["items"], {"const": "restart"}]}
    return schema
