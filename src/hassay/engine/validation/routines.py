"""Validates automations, scripts and templates.

Home Assistant stops at a routine's first fault. So once one fails, its triggers, conditions and
actions are judged one by one, from the inside out, with a sound part in place of each bad one.
"""

from dataclasses import replace
from typing import Any

import voluptuous as vol
from homeassistant.components.automation import config as automation_config
from homeassistant.components.script import config as script_config
from homeassistant.components.template import config as template_config
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import condition, script, trigger
from homeassistant.helpers import config_validation as cv

from hassay.engine import logs
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.validation.faults import Fault, faults_in
from hassay.engine.validation.located import located
from hassay.engine.validation.verdicts import Verdicts
from hassay.ha.domains import PLATFORMS
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.source.configuration import BLUEPRINT_DOMAINS
from hassay.source.nodes import Kind, Node

_SOUND: dict[str, dict[str, Any]] = {
    "trigger": {"trigger": "event", "event_type": "sound"},
    "condition": {"condition": "and", "conditions": []},
    "action": {"delay": 0},
}
# A schema that meets an unexpected type may raise any of the last three.
_REJECTIONS = (vol.Invalid, HomeAssistantError, TypeError, ValueError, AttributeError)


async def validate_routines(hass: Any, loaded: LoadedConfig, verdicts: Verdicts) -> None:
    for section in loaded.configuration.by_domain.get("script", ()):
        if not all(item.is_mapping or item.kind is Kind.BROKEN for item in section.body.as_list()):
            message = "script: expected a mapping from each script's name to its settings"
            verdicts.report("invalid-config", section.key, message, "write `name:` above each")
    for routine in loaded.routines:
        if routine.domain in BLUEPRINT_DOMAINS and routine.source.kind is not Kind.BROKEN:
            await _Judge(hass, loaded, verdicts, routine).run()


class _Judge:
    def __init__(
        self, hass: Any, loaded: LoadedConfig, verdicts: Verdicts, routine: Routine
    ) -> None:
        self._hass = hass
        self._loaded = loaded
        self._verdicts = verdicts
        self._routine = routine
        self._replaced: dict[Node, Any] = {}

    async def run(self) -> None:
        routine = self._routine
        if routine.is_helper:  # the rest of it is judged as its entry is set up
            for part in routine.parts:
                await self._judge_part(part)
            return
        with logs.captured() as records:
            faults = await self._whole(routine.source)
        if not faults and not records:
            return
        if "use_blueprint" in routine.source and not await self._blueprint_fits(faults):
            return
        for part in routine.parts:
            await self._judge_part(part)
        while await self._set_aside_bad_entities():
            pass

    async def _blueprint_fits(self, faults: list[Fault]) -> bool:
        """Reports a failure to fill the blueprint in, after which its body cannot be judged."""
        routine, use = self._routine, self._routine.source["use_blueprint"]
        name = f"{routine.domain}/{use['path'].text}"
        blueprint = self._loaded.configuration.blueprints.get(name)
        if blueprint and any(node.kind is Kind.BROKEN for node in blueprint.walk()):
            return False
        unfit = [
            error
            for error in (fault.error for fault in faults)
            if routine.body is routine.source
            or type(error).__module__.endswith("blueprint.errors")
            or "No substitution" in str(error)
        ]
        for error in unfit:
            message = f"{routine.domain}: {' '.join(str(error).split())}"
            hint = "compare the inputs with those that the blueprint declares"
            causes = [use.number]
            self._verdicts.report("invalid-config", use["path"], message, hint, explained_by=causes)
        return not unfit

    async def _set_aside_bad_entities(self) -> bool:
        """Judges what is left, and takes out any template entity at fault for another turn."""
        routine = self._routine
        faults = await self._verdicts.judge(
            lambda: self._whole(routine.body), routine.domain, routine.heading
        )
        at_fault = {fault.node for fault in faults}
        found = False
        for domain, entities in routine.body.items():
            if routine.domain == "template" and domain in PLATFORMS and entities.is_list:
                sound = [e for e in entities.value if at_fault.isdisjoint(e.walk())]
                found |= len(sound) < len(entities.value)
                routine = self._routine = _with(routine, domain, entities.holding(sound))
        return found

    async def _whole(self, node: Node) -> list[Fault]:
        routine, data = self._routine, located(node, self._replaced)
        try:
            if not node.is_mapping:
                raise vol.Invalid("expected a mapping")
            if routine.domain == "automation":
                await automation_config._async_validate_config_item(self._hass, data, True, False)
            elif routine.domain == "script":
                await script_config._async_validate_config_item(
                    self._hass, routine.key, data, True, False
                )
            else:
                await template_config.async_validate_config_section(self._hass, data)
        except _REJECTIONS as error:
            return faults_in(error, node)
        return []

    async def _judge_part(self, part: Part) -> None:
        for child in part.children:
            await self._judge_part(child)

        async def attempt() -> list[Fault]:
            try:
                await self._validate_part(part, [located(part.node, self._replaced)])
            except _REJECTIONS as error:
                return [replace(f, path=_within(f.path)) for f in faults_in(error, part.node)]
            return []

        if part.node.kind is not Kind.BROKEN:
            if await self._verdicts.judge(attempt, self._routine.domain, part.node):
                self._verdicts.invalid_parts.add(part.node)
            self._replaced[part.node] = dict(_SOUND[part.role])

    async def _validate_part(self, part: Part, data: list[Any]) -> None:
        if part.role == "trigger":
            await trigger.async_validate_trigger_config(self._hass, cv.TRIGGER_SCHEMA(data))
        elif part.role == "condition":
            await condition.async_validate_conditions_config(self._hass, cv.CONDITIONS_SCHEMA(data))
        else:
            await script.async_validate_actions_config(self._hass, cv.SCRIPT_SCHEMA(data))


def _within(path: list[Any]) -> list[Any]:
    """The path without the index into the list of one that a part is validated in."""
    return path[1:] if path[:1] == [0] else path


def _with(routine: Routine, key: str, value: Node) -> Routine:
    return replace(routine, body=routine.body.holding({**routine.body.value, key: value}))
