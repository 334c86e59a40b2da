"""What differs between two states of the files, and whether a reload can take that in."""

from typing import Any

from hassay.engine.home.booting.runnable import runnable_config
from hassay.engine.loaded_config import LoadedConfig, data_of
from hassay.engine.registries import stores_for
from hassay.ha.domains import HELPERS
from hassay.source.configuration import BLUEPRINT_DOMAINS

_MACROS = "custom_templates"
# In the order of reloading: what is read comes before what reads it.
RELOADABLE = (
    *(_MACROS, *sorted(HELPERS), "group", "person", "scene"),
    *("template", "script", "automation", "themes"),
)


async def between(hass: Any, old: LoadedConfig, new: LoadedConfig) -> tuple[list[str], list[str]]:
    """What must be reloaded, and what no reload takes in."""
    before, after = await _parts(hass, old), await _parts(hass, new)
    changed = {name for name in {*before, *after} if before.get(name) != after.get(name)}
    # One that is no longer named can stay.
    if any(one != old.world["stand_ins"].get(n) for n, one in new.world["stand_ins"].items()):
        changed.add("the stand-ins")
    if not old.world["stand_ins"].keys().isdisjoint(new.world["computed"]):
        changed.add("the stand-ins")
    if _MACROS in changed and "template" in after:  # or its entities would keep their results
        changed.add("template")
    reloaded = [n for n in RELOADABLE if n in changed and hass.services.has_service(*_action(n))]
    return reloaded, sorted(changed - set(reloaded))


async def reload(hass: Any, name: str) -> None:
    await hass.services.async_call(*_action(name), blocking=True)


async def reload_all(hass: Any) -> None:
    for name in RELOADABLE:
        if hass.services.has_service(*_action(name)):
            await reload(hass, name)


def stores_changed(old: LoadedConfig, new: LoadedConfig) -> dict[str, Any]:
    """Less the last states, which are the running home's and no longer the snapshot's."""
    before = stores_for(old)
    changed = {key: store for key, store in stores_for(new).items() if store != before.get(key)}
    changed.pop("core.restore_state", None)
    return changed


def themes_of(loaded: LoadedConfig) -> dict[str, Any]:
    holders = (body["themes"] for body in loaded.configuration.bodies("frontend"))
    return {name: data_of(one) for h in holders for name, one in h.items() if one.is_mapping}


def _action(name: str) -> tuple[str, str]:
    owner = {_MACROS: "homeassistant", "themes": "frontend"}.get(name)
    return (owner, f"reload_{name}") if owner else (name, "reload")


async def _parts(hass: Any, loaded: LoadedConfig) -> dict[str, Any]:
    """All that the engine acts on, by the name that a message gives it."""
    configuration, world = loaded.configuration, loaded.world
    parts: dict[str, Any] = {}
    for key, body in (await runnable_config(hass, loaded)).items():
        parts.setdefault(key.partition(" ")[0], []).append(body)
    for name, blueprint in sorted(configuration.blueprints.items()):
        if (domain := name.partition("/")[0]) in BLUEPRINT_DOMAINS:
            parts.setdefault(domain, []).append(data_of(blueprint))
    mqtt = world.get("mqtt_entities")
    return parts | {
        _MACROS: {name: macro.text for name, macro in loaded.macros.items()},
        "homeassistant": [
            {key: data_of(value) for key, value in body.items() if key != "packages"}
            for body in configuration.bodies("homeassistant")
        ],
        "themes": themes_of(loaded),
        "mqtt": mqtt and {name: data_of(loaded.nodes[number]) for name, number in mqtt.items()},
        "what is known of the home": (loaded.snapshot, list(map(data_of, loaded.running_entries))),
    }
