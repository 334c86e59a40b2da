"""Records the calls that reach stand-ins, and answers those that nothing real provides."""

from collections.abc import Callable, Coroutine
from contextvars import Context, ContextVar
from itertools import count
from typing import Any

from homeassistant.core import SupportsResponse
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import target as targets

from hassay.engine import patches
from hassay.engine.home.recording.guesses import Guesses
from hassay.engine.home.recording.journal import Journal, local_time
from hassay.engine.home.recording.runs import current_node, current_run, in_current_run
from hassay.engine.home.states import ANSWERING, release
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.stand_ins.device import Device
from hassay.engine.stand_ins.models import MODELS
from hassay.engine.stand_ins.mqtt import Broker
from hassay.engine.stand_ins.responses import response_to
from hassay.ha.domains import ENTITY_DOMAINS, HELPERS, PLATFORMS, domain_of
from hassay.protocol import Call
from hassay.protocol.home import GroupCall

_TARGET_KEYS = ("entity_id", "device_id", "area_id", "floor_id", "label_id")
# These would end the run, or load integrations that must not start.
_NEVER_REAL = [
    f"homeassistant.{name}"
    for name in (
        "restart",
        "stop",
        "check_config",
        "reload_all",
        "reload_config_entry",
        "reload_core_config",
    )
]
_CALLS = "hassay_calls"
_within_groups: ContextVar[tuple[GroupCall, ...]] = ContextVar("within_groups", default=())
_CALL, _EXECUTE = ".core:ServiceRegistry.async_call", ".core:ServiceRegistry._execute_service"
_call, _execute = patches.original(_CALL), patches.original(_EXECUTE)


async def _nothing(call: Any) -> None:
    """The handler of an action that is only recorded."""


def register_stand_in_actions(hass: Any, loaded: LoadedConfig) -> None:
    for name in (*loaded.world["actions"], *_NEVER_REAL):
        domain, _, action = name.partition(".")
        is_real = hass.services.has_service(domain, action) or (
            loaded.runs(domain) and domain not in PLATFORMS
        )
        if name in _NEVER_REAL or not is_real:
            hass.services.async_register(
                domain, action, _nothing, supports_response=SupportsResponse.OPTIONAL
            )


class Calls:
    def __init__(
        self, loaded: LoadedConfig, devices: dict[str, Device], journal: Journal, guesses: Guesses
    ) -> None:
        self._guesses = guesses
        self._broker: Broker | None = None
        self._loaded = loaded
        self._devices = devices
        self._journal = journal
        self.mocks: dict[str, tuple[dict[str, Any] | None, str | None]] = {}
        self.as_written: dict[str, Any] = {}
        self._numbers = count()
        self.skip_next = False  # a test's own call is not counted
        self.on_recorded: list[Callable[[Call], None]] = []
        # Told of every call but a test's own: its action, its data, and whether it was recorded.
        self.on_request: list[Callable[[str, dict[str, Any], bool], None]] = []

    def attach(self, hass: Any, broker: Broker | None) -> None:
        self._broker = broker
        hass.data[_CALLS] = self

    def intercept(self, hass: Any, handler: Any, call: Any) -> Coroutine[Any, Any, Any]:
        name = f"{call.domain}.{call.service}"
        outside, real = self._targets(hass, call.domain)
        is_stand_in = handler.job.target is _nothing
        for entity_id in real:
            release(hass, entity_id)
        self._guesses.call(name, self.as_written)
        is_own, self.skip_next = self.skip_next, False
        data = {
            k: v
            for k, v in self.as_written.items()
            if k not in _TARGET_KEYS or not (outside or real)
        }
        if not is_own:
            if is_recorded := self._is_recorded(name, is_stand_in, outside, real):
                self.record(name, outside, data)
            for listener in self.on_request:
                listener(name, self.as_written, is_recorded)
        # Without a model, the real component does not know these entities.
        is_answered = is_stand_in or bool(
            outside and not real and call.domain in PLATFORMS - MODELS.keys()
        )
        answer = self._answer(hass, None if is_answered else handler, call, outside)
        if _is_notify_group(name) and not is_stand_in:
            return _within(GroupCall(number=next(self._numbers), action=name, data=data), answer)
        return answer

    def can_record(self, hass: Any, name: str) -> bool:
        """Whether an action, or a call aimed at an entity, could ever be in the list of calls."""
        domain, _, action = name.partition(".")
        if handler := hass.services.async_services_for_domain(domain).get(action):
            is_stand_in, outside = handler.job.target is _nothing, list(self._devices)
            return _is_notify_group(name) or self._is_recorded(name, is_stand_in, outside, [])
        return name in self._devices and domain not in HELPERS

    def record(self, action: str, entity_ids: list[str], data: dict[str, Any]) -> None:
        run, node = current_run.get(), current_node()
        self._journal.calls.append(
            Call(
                time=local_time(),
                action=action,
                entity_id=entity_ids,
                data=data,
                source=run.entity_id if run else None,
                node=node.number if node else None,
            )
        )
        if groups := _within_groups.get():
            self._journal.calls[-1]["via"] = list(groups)
        text = f"called {action} {', '.join(entity_ids)}".rstrip()
        self._journal.note(text, node, "call", about=[action, *entity_ids], **in_current_run())
        for listener in self.on_recorded:
            listener(self._journal.calls[-1])

    def _targets(self, hass: Any, domain: str) -> tuple[list[str], list[str]]:
        """The entities that a call names which are not computed here, and those that are."""
        written = self.as_written
        is_own = (lambda name: domain_of(name) == domain) if domain in ENTITY_DOMAINS else bool
        if written.get("entity_id") == "all":
            named, found = set(), set(hass.states.async_entity_ids(domain))
        else:
            try:
                selection = targets.TargetSelection(_split_commas(written))
                selected = targets.async_extract_referenced_entity_ids(hass, selection)
            except (TypeError, AttributeError):  # an integration's own use of `device_id`
                return [], []
            named, found = selected.referenced, selected.indirectly_referenced
        outside, real = [], []
        for name in sorted(filter(is_own, named | found)):
            is_computed = name not in self._devices and not hass.states.async_available(name)
            if is_computed and domain in ENTITY_DOMAINS:
                real.append(name)
            elif name in named or name in self._devices:
                outside.append(name)
        return outside, real

    def _is_recorded(
        self, name: str, is_stand_in: bool, outside: list[str], real: list[str]
    ) -> bool:
        domain = domain_of(name)
        if (
            is_stand_in
            or domain == "persistent_notification"
            or name == "notify.persistent_notification"
        ):
            return True
        if name in ("scene.turn_on", "homeassistant.update_entity"):
            return any(entity_id in self._devices for entity_id in outside)
        # A notify group is logic: what counts is the calls that it makes.
        is_group = _is_notify_group(name)
        return domain in PLATFORMS - {"scene"} and not is_group and bool(outside or not real)

    async def _answer(self, hass: Any, handler: Any, call: Any, outside: list[str]) -> Any:
        name = f"{call.domain}.{call.service}"
        response, error = self.mocks.get(name, (None, None))
        if error is not None:
            raise HomeAssistantError(error)
        for entity_id in outside:
            if domain_of(entity_id) == call.domain and entity_id in self._devices:
                self._devices[entity_id].obey(call.service, call.data, call.context)
        if name == "mqtt.publish" and self._broker:  # it comes back after the call has returned
            message = str(call.data.get("topic")), str(call.data.get("payload", ""))
            hass.loop.create_task(self._broker.publish(*message), context=Context())
        is_made_up = not handler or bool(outside and call.domain in (*ANSWERING, "media_player"))
        needs_contents = call.return_response or name in ("todo.remove_item", "todo.update_item")
        if response is None and needs_contents and is_made_up and (run := current_run.get()):
            run.has_guessed_response = True
            self._guesses.response(name)
        if handler and (response is None or not call.return_response):
            return await _execute(hass.services, handler, call)
        return response_to(name, call.data, outside) if response is None else response


def _is_notify_group(action: str) -> bool:
    """Of the notify actions that do not stand in."""
    own = ("notify.send_message", "notify.persistent_notification")
    return domain_of(action) == "notify" and action not in own


async def _within(group: GroupCall, answer: Coroutine[Any, Any, Any]) -> Any:
    token = _within_groups.set((*_within_groups.get(), group))
    try:
        return await answer
    finally:
        _within_groups.reset(token)


def _split_commas(data: dict[str, Any]) -> dict[str, Any]:
    entity_ids = data.get("entity_id")
    if isinstance(entity_ids, str) and entity_ids != "none":
        entity_ids = entity_ids.split(",")
    if isinstance(entity_ids, list):
        return {**data, "entity_id": [str(name).strip().lower() for name in entity_ids]}
    return data


async def _call_and_remember(
    services: Any,
    domain: str,
    service: str,
    service_data: Any = None,
    blocking: bool = False,
    context: Any = None,
    target: Any = None,
    return_response: bool = False,
) -> Any:
    """A handler sees data only after its schema has reshaped it; tests compare what was sent."""
    if calls := services._hass.data.get(_CALLS):
        calls.as_written = {**(service_data or {}), **(target or {})}
    return await _call(
        services, domain, service, service_data, blocking, context, target, return_response
    )


def _execute_or_intercept(services: Any, handler: Any, call: Any) -> Any:
    calls = services._hass.data.get(_CALLS)
    return (
        calls.intercept(services._hass, handler, call)
        if calls
        else _execute(services, handler, call)
    )


patches.replace(_CALL, _call_and_remember)
patches.replace(_EXECUTE, _execute_or_intercept)
