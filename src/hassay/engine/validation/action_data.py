"""Puts each call's literal data through the schema that the action would apply when it runs."""

import importlib
import inspect
import logging
import re
from typing import Any

import voluptuous as vol
from homeassistant.components.notify.const import NOTIFY_SERVICE_SCHEMA
from homeassistant.core import SupportsResponse
from homeassistant.util.yaml import load_yaml_dict

from hassay.base.wording import nearest, slip_of
from hassay.engine import bootstrap, logs, versions
from hassay.engine.loaded_config import BUILT_IN, LoadedConfig, has_platform
from hassay.engine.validation.faults import faults_in
from hassay.engine.validation.located import located
from hassay.engine.validation.verdicts import Verdicts
from hassay.ha.domains import ENTITY_DOMAINS, PLATFORMS, REGISTRY_ID, domain_of
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Call
from hassay.project.definitions import defined_actions
from hassay.protocol.observations import SoundSection, calls_of
from hassay.source.nodes import Kind, Node

# These take whatever data they are given.
_ANY_DATA = ("script", "python_script", "rest_command", "shell_command")
_NAMED_BY_THE_USER = ("notify", "tts")
_KEY_FAULTS = "required key|at least one of|at most one of|two or more values"

_Calls = list[tuple[str, Call, Routine]]


class SetupFailed(Exception):
    """An integration declined to start, and raised nothing."""


async def validate_action_data(
    hass: Any, loaded: LoadedConfig, verdicts: Verdicts, sound: dict[str, SoundSection]
) -> None:
    """Adds to `sound` the calls of each integration that is imported for their sake alone."""
    started: _Calls = []
    others: dict[str, _Calls] = {}
    for routine in loaded.routines:
        for call in routine.find(Call):
            if call.name and call.node not in verdicts.invalid_parts:
                domain = domain_of(call.name)
                calls = started if _is_started(loaded, domain) else others.setdefault(domain, [])
                calls.append((call.name, call, routine))
    await _validate_calls(hass, loaded, verdicts, started)
    for domain, calls in others.items():
        if (name := calls_of(domain)) in sound:
            verdicts.skipped += sound[name]["skipped"]
            continue
        incidents, skips = verdicts.incidents, len(verdicts.skipped)
        await _validate_calls(hass, loaded, verdicts, calls)
        if verdicts.incidents == incidents:
            skipped = map(list, dict.fromkeys(map(tuple, verdicts.skipped[skips:])))
            sound[name] = SoundSection(skipped=list(skipped), templates=[])


def _is_started(loaded: LoadedConfig, domain: str) -> bool:
    return loaded.runs(domain) or domain in PLATFORMS


async def _validate_calls(
    hass: Any, loaded: LoadedConfig, verdicts: Verdicts, calls: _Calls
) -> None:
    complete, failed = set(), set()
    for domain in sorted({domain_of(name) for name, *_ in calls}):
        try:
            with logs.captured() as records:
                if await _register_actions(hass, loaded, verdicts, domain, records):
                    complete.add(domain)
        except Exception as error:
            why = "action data is not validated: its actions could not be set up here"
            verdicts.skip_for(error, domain, why)
            failed.add(domain)
    for name, part, routine in calls:
        verdicts.routine = routine
        domain, _, action = name.partition(".")
        handler = hass.services.async_services_for_domain(domain).get(action)
        if handler:
            _check_response(verdicts, name, part, handler.supports_response)
            _check_data(verdicts, name, part, handler.schema)
        elif domain == "notify":
            _check_data(verdicts, name, part, NOTIFY_SERVICE_SCHEMA)
        elif domain in complete:
            _report_unregistered(hass, loaded, verdicts, name, part.action)
        elif domain not in (*_ANY_DATA, *failed):
            verdicts.skip(domain, "action data is not validated: only the live host has the schema")


async def _register_actions(
    hass: Any, loaded: LoadedConfig, verdicts: Verdicts, domain: str, log: list[logging.LogRecord]
) -> bool:
    """Registers what can be without starting anything. True if that is all that the domain has."""
    if domain in _ANY_DATA[1:] or not loaded.is_built_in(domain):
        return False
    if _is_started(loaded, domain):
        if not await bootstrap.start_integration(hass, loaded, domain, {}):
            raise _logged_failure(log)
        return domain not in (*_NAMED_BY_THE_USER, "script") and _is_closed(domain)
    if has_platform(domain, "services") and verdicts.can_import(domain, "services"):
        module = importlib.import_module(f"homeassistant.components.{domain}.services")
        # Those that register in some other way do so once they have connected.
        register = getattr(module, "async_setup_services", None)
        takes_hass_alone = register and len(inspect.signature(register).parameters) == 1
        if takes_hass_alone and not inspect.iscoroutinefunction(register):
            module.async_setup_services(hass)
    return False


def _logged_failure(log: list[logging.LogRecord]) -> BaseException:
    """Home Assistant logs what stopped a set-up, and only says that it failed."""
    raised = (record.exc_info[1] for record in log if record.exc_info)
    said = "; ".join(record.getMessage() for record in log)
    return next(filter(None, raised), SetupFailed(said or "no reason was given"))


def _is_closed(domain: str) -> bool:
    """A platform, such as statistics, registers its reload only once it has entities."""
    if domain == "conversation":  # taken as loaded for what depends on it, with none of its actions
        return False
    return domain in ENTITY_DOMAINS or domain in ("homeassistant", "persistent_notification")


def _report_unregistered(
    hass: Any, loaded: LoadedConfig, verdicts: Verdicts, name: str, node: Node
) -> None:
    domain, _, action = name.partition(".")
    if name in defined_actions(loaded.configuration):
        return
    services = loaded.snapshot.get("services")
    is_live = action in (services or {}).get(domain, ())
    if is_live and loaded.snapshot["config"].get("version", versions.VERSION) == versions.VERSION:
        return  # another integration added it
    known = hass.services.async_services_for_domain(domain)
    meant = nearest(action, known, cutoff=0.75)
    more: dict[str, Any] = {} if slip_of(action, known) else {"addable": [name]}
    if is_live or not (meant or services is not None):
        more["severity"] = "warning"
    verdicts.report(
        "unregistered-action",
        node,
        f"Home Assistant {versions.VERSION} has no action {name}",
        f"did you mean {domain}.{meant}?" if meant else "check the name in Developer tools",
        **more,
    )


def _check_response(verdicts: Verdicts, name: str, part: Part, supports: Any) -> None:
    variable = part.node["response_variable"]
    if variable and supports is SupportsResponse.NONE:
        verdicts.report("invalid-action-data", variable, f"{name} gives no response", "remove this")
    elif not variable and supports is SupportsResponse.ONLY:
        message = f"{name} only gives a response, so the call needs a response_variable"
        verdicts.report("invalid-action-data", part.action, message, "add `response_variable:`")


def _check_data(verdicts: Verdicts, name: str, part: Part, schema: Any) -> None:
    blocks = [part.node[key] for key in ("data", "data_template", "target") if key in part.node]
    if not schema or not all(block.is_mapping for block in blocks):
        return  # a whole block from a template, or a shape that the routine's schema has refused
    if "entity_id" in part.node:
        blocks.append(part.node.holding({"entity_id": part.node["entity_id"]}))
    merged = part.action.holding({key: value for block in blocks for key, value in block.items()})
    merged.keys = {key: block.key(key) for block in blocks for key, _ in block.items()}
    unknowable = {node for node in merged.walk() if _is_unknowable(node)}
    unknowable.add(merged["agent_id"])  # its validator looks the agent up in the running home
    # Home Assistant resolves a registry id in the target before the schema sees it.
    resolved = {
        node: f"{domain_of(name)}.resolved"
        for node in part.node["target"]["entity_id"].as_list()
        if REGISTRY_ID.fullmatch(node.text) or node.is_template
    }
    data = located(merged, resolved)
    if isinstance(targets := data.get("entity_id"), str) and "entity_id" not in part.data:
        is_keyword = targets.lower() in ("all", "none")
        data["entity_id"] = targets if is_keyword else [t.strip() for t in targets.split(",")]
    try:
        with logs.captured():
            schema(dict(data))
    except vol.Invalid as error:
        for fault in faults_in(error, merged):
            is_about_keys = fault.is_unknown_key or (
                len(fault.path) <= 1 and re.search(_KEY_FAULTS, str(fault.error))
            )
            if is_about_keys or unknowable.isdisjoint(fault.node.walk()):
                verdicts.report_fault("invalid-action-data", fault, name, _fields(name))
    except Exception as error:  # a validator needs its integration, or has met a template's text
        verdicts.skip_for(error, name, "action data is not validated: its schema raised")


def _is_unknowable(node: Node) -> bool:
    keys = (node.keys or {}).values()
    return node.is_template or node.kind is not Kind.WRITTEN or any(key.is_template for key in keys)


def _fields(name: str) -> list[str]:
    domain, _, action = name.partition(".")
    described = load_yaml_dict(BUILT_IN / domain / "services.yaml").get(action) or {}
    fields = described.get("fields") or {}
    return [key for field, spec in fields.items() for key in (spec or {}).get("fields", [field])]
