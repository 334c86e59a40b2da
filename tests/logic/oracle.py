"""Run by Home Assistant's own interpreter: answers with its helpers, and no integration."""

import asyncio
import json
import logging
import sys
import tempfile

from homeassistant import core, loader
from homeassistant.helpers import condition, script, template, trace, trigger
from homeassistant.helpers import config_validation as cv
from voluptuous import Invalid


def rendered(hass, text):
    info = template.Template(text, hass).async_render_to_info()
    result = None if info.exception else info.result()
    for plain in (list, dict, tuple):
        result = plain(result) if isinstance(result, plain) else result
    return {
        "raised": bool(info.exception),
        "result": repr(result),
        "entities": sorted(info.entities),
        "domains": sorted(info.domains | info.domains_lifecycle),
        "time": info.has_time,
    }


def parsed(schema, value):
    try:
        result = schema(value)
    except Invalid:
        return None
    return result.isoformat() if schema is cv.time else result.total_seconds()


async def ran(hass, sequence):
    steps = await script.async_validate_actions_config(hass, cv.SCRIPT_SCHEMA(sequence))
    runnable, seen = script.Script(hass, steps, "it", "script"), []
    stop = hass.bus.async_listen("seen", core.callback(lambda event: seen.append(dict(event.data))))
    trace.trace_clear()
    with trace.trace_path("sequence"):
        await runnable.async_run({}, core.Context())
    stop()
    paths = {
        path: [e.as_dict().get("result") for e in each]
        for path, each in trace.trace_get(False).items()
    }
    return {"paths": paths, "seen": seen, "entities": sorted(runnable.referenced_entities)}


async def main(questions, folder):
    hass = core.HomeAssistant(folder)
    loader.async_setup(hass)
    await condition.async_setup(hass)
    await trigger.async_setup(hass)
    for entity_id, (state, attributes) in questions["states"].items():
        hass.states.async_set(entity_id, state, attributes)
    answers = {
        "templates": [rendered(hass, text) for text in questions["templates"]],
        "durations": [parsed(cv.time_period, value) for value in questions["durations"]],
        "clocks": [parsed(cv.time, value) for value in questions["clocks"]],
        "scripts": [await asyncio.create_task(ran(hass, one)) for one in questions["scripts"]],
    }
    json.dump(answers, sys.stdout, default=str)


logging.disable()
with tempfile.TemporaryDirectory() as scratch:
    asyncio.run(main(json.load(sys.stdin), scratch))
