"""The part of a configuration that the engine runs: logic, and nothing that reaches outside."""

from typing import Any

from homeassistant import config as config_module

from hassay.domains import PLATFORMS
from hassay.engine import logs
from hassay.engine.subject import Subject, data_of, has_platform
from hassay.project.nodes import Node


async def runnable_config(hass: Any, subject: Subject) -> dict[str, Any]:
    """With packages merged. Each call gives a fresh copy, since set-up changes what it is given."""
    root = subject.configuration.root
    config = {key: value or {} for key, value in _runnable(subject, root).items()}
    packages = {
        name: _runnable(subject, package)
        for name, package in root["homeassistant"]["packages"].items()
    }
    with logs.captured():  # tier 1 reports what cannot be merged
        await config_module.merge_packages_config(hass, config, packages, lambda *error: None)
    people = config.get("person")
    for person in people if isinstance(people, list) else [people]:
        if isinstance(person, dict):
            person.pop("user_id", None)  # users exist only on the live host
    return config


def _runnable(subject: Subject, holder: Node) -> dict[str, Any]:
    config = {}
    for key, body in holder.items():
        domain = str(key).partition(" ")[0]
        if domain in PLATFORMS:
            entries = [entry for entry in body.as_list() if _runs(subject, domain, entry)]
            if entries:
                config[key] = data_of(body.holding(entries))
        elif subject.runs(domain) and domain != "homeassistant":
            config[key] = data_of(body)
    return config


def _runs(subject: Subject, domain: str, entry: Node) -> bool:
    platform = entry["platform"].text or ("homeassistant" if domain == "scene" else "")
    return subject.runs(platform) and has_platform(platform, domain)
