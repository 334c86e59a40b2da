"""What a step that expects nothing does to a running home."""

import json
from collections.abc import Mapping
from typing import Any

from hassay.base.errors import CannotRun
from hassay.base.progress import Notice, emit
from hassay.client.engines import launcher_for
from hassay.client.home import Home
from hassay.project.project import Project
from hassay.protocol import (
    ConditionPreset,
    DevicePreset,
    MockPreset,
    Preset,
    RemotesPreset,
    StateUpdate,
)
from hassay.testing.model import Fire, Step, WrittenState


def act(home: Home, step: Step) -> Any:
    if step.set:
        home.set(updates_of(step.set))
    elif step.wait is not None:
        home.wait(step.wait)
    elif step.wait_until:
        home.wait_until(step.wait_until)
    elif step.fire:
        home.fire(step.fire.event_type, step.fire.data)
    elif step.call:
        return home.call(step.call.action, step.call.target, step.call.data)
    elif step.restart:
        home.restart(step.restart.down)
    elif presets := presets_of(step):
        for preset in presets:
            home.preset(preset)
    elif step.mqtt:
        payload = step.mqtt.payload
        text = payload if isinstance(payload, str) else json.dumps(payload)
        return home.publish(step.mqtt.topic, text)
    elif hook := step.webhook:
        home.webhook(hook.webhook_id, hook.method.upper(), hook.body, hook.data, hook.query)
    elif step.trigger:
        home.trigger(step.trigger)
    return None


def is_for_start_up(step: Step) -> bool:
    """At the head of a test these come before the boot, since runs at start-up may need them."""
    return bool(step.condition or (step.mock and step.mock.error is None))


def presets_of(step: Step) -> list[Preset]:
    if mock := step.mock:
        return [
            MockPreset(kind="mock", action=mock.action, response=mock.response, error=mock.error)
        ]
    if step.condition:
        fields = dict(step.condition)
        return [ConditionPreset(kind="condition", result=fields.pop("result"), fields=fields)]
    return [
        DevicePreset(kind="device", entity_id=name, travel=wanted.travel, jam=wanted.jam)
        for name, wanted in (step.device or {}).items()
    ]


def updates_of(states: Mapping[str, WrittenState]) -> dict[str, StateUpdate]:
    return {
        entity_id: StateUpdate(attributes=wanted.attributes)
        | (StateUpdate() if wanted.state is None else StateUpdate(state=wanted.state))
        for entity_id, wanted in states.items()
    }


def teach_zha_buttons(project: Project, home: Home, event: Fire) -> None:
    """Only for an event that a device trigger may wait for, since the table is a download."""
    if event.event_type != "zha_event":
        return
    parts = (part for routine in project.routines for part in routine.walk())
    devices = (
        p.node["device_id"].text for p in parts if p.role == "trigger" and p.type == "device"
    )
    if event.data.get("device_id") not in list(devices):
        return
    from hassay.environments.zha_buttons import zha_remotes

    try:
        remotes = zha_remotes(launcher_for(project))
    except CannotRun as error:  # the engine then says that it cannot tell the button
        emit(Notice(f"the buttons of ZHA's remotes could not be read: {error}"))
    else:
        home.preset(RemotesPreset(kind="remotes", integration="zha", remotes=remotes))
