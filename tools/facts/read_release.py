"""Runs on Home Assistant's interpreter, as isolated as the engine, and reports the release."""

import asyncio
import json
import logging
import os
from pathlib import Path
from typing import Any

from hassay.engine.process import importing, isolation, packages
from hassay.engine.process.channel import Channel


def _integrations(components: Path) -> dict[str, list[str]]:
    """Each one, with whether it is loaded unasked and whether it only computes."""
    from homeassistant import bootstrap

    manifests = {
        path.parent.name: json.loads(path.read_bytes())
        for path in components.glob("*/manifest.json")
    }

    def with_dependencies(*roots: str) -> set[str]:
        found = list(roots)
        for domain in found:
            found += set(manifests[domain].get("dependencies", ())) - set(found)
        return set(found)

    always = bootstrap.CORE_INTEGRATIONS | bootstrap.DEFAULT_INTEGRATIONS
    traits = {
        "always": with_dependencies(*always),
        "calculated": {d for d, m in manifests.items() if m.get("iot_class") == "calculated"},
        "default_config": with_dependencies("default_config"),
        "helper": {d for d, m in manifests.items() if m.get("integration_type") == "helper"},
    }
    return {d: [trait for trait, has in traits.items() if d in has] for d in sorted(manifests)}


def _read(scratch: Path) -> dict[str, Any]:
    import descriptions
    import domains
    from homeassistant import components, const

    from hassay.ha.domains import OWN_DOMAINS

    folder = Path(components.__path__[0])
    platforms = sorted(platform.value for platform in const.Platform)
    with_entities = sorted({*platforms, *OWN_DOMAINS})
    responses = asyncio.run(descriptions.responses(scratch, with_entities))
    actions = descriptions.described(folder, "services")
    for name, response in responses.items():
        actions.setdefault(name, {})["response"] = response
    return {
        "platforms": dict.fromkeys(platforms, True),
        "integrations": _integrations(folder),
        **domains.read(with_entities),
        "actions": actions,
        "triggers": descriptions.described(folder, "triggers"),
        "conditions": descriptions.described(folder, "conditions"),
    }


if __name__ == "__main__":
    logging.getLogger("homeassistant.components.camera").setLevel(logging.CRITICAL)  # no libjpeg
    channel = Channel()
    scratch = isolation.isolate()
    packages.install_on_demand(channel)
    importing.import_home_assistant()
    channel.send({"result": _read(scratch)})
    os._exit(0)  # the instance that was set up has threads
