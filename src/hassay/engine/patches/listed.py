"""Every change that hassay makes to Home Assistant and its libraries, and every private name read.

A target is `module:name`. A module that starts with a dot is within `homeassistant`.
"""

from typing import NamedTuple


class Patch(NamedTuple):
    why: str
    # The leading parameters that the replacement counts on. None for what is not a function.
    parameters: str | None = None
    is_optional: bool = False  # only some releases have it
    is_deferred: bool = False  # slow to import, so it is checked when a home first needs it
    is_harmless: bool = False  # no verdict depends on it


_DEVICE = Patch("device automations of integrations stand in", "hass domain automation_type")
_LABS = Patch("a Labs switch that no file holds", "hass platform", is_optional=True)
_HTTP = Patch("`sim` serves on a socket that the host made", "self", is_deferred=True)
_ON_THE_SECOND = Patch("time triggers fire on the second")
_CONTAINER = Patch("settings are the same on every host", "", is_harmless=True)
_RESULT = Patch("shows how each condition came out", "self kwargs")
_NO_CERTIFICATES = Patch("no connection is made", is_harmless=True)

PATCHES: dict[str, Patch] = {
    # Seeing what a home does
    ".core:ServiceRegistry.async_call": Patch(
        "keeps a call's data as it was written",
        "self domain service service_data blocking context target return_response",
    ),
    ".core:ServiceRegistry._execute_service": Patch(
        "records calls, and answers for stand-ins", "self handler service_call"
    ),
    ".components.trace.models:ActionTrace.__init__": Patch("a run begins", "self item_id config"),
    ".components.trace.models:ActionTrace.set_error": Patch("a run raises", "self ex"),
    ".helpers.trace:TraceElement.__init__": Patch("a step is reached", "self variables path"),
    ".helpers.trace:TraceElement.set_result": _RESULT,
    ".helpers.trace:TraceElement.update_result": _RESULT,
    ".helpers.trace:TraceElement.set_error": Patch("a step raises", "self ex"),
    ".helpers.script:_ScriptRun._handle_exception": Patch(
        "`continue_on_error` has handled an error", "self"
    ),
    ".helpers.script:_ScriptRun._test_conditions": Patch(
        "a loop at start-up does not wait for a given entity to obey", "self conditions name"
    ),
    ".helpers.template:Template.async_render": Patch(
        "bounds a template's time, and notes what it read", "self variables"
    ),
    ".helpers.event:TrackTemplateResultInfo._refresh": Patch(
        "a rehearsal's states of rest are rendered once", "self event", is_harmless=True
    ),
    ".helpers.template:Template.ensure_valid": Patch("notes which texts are templates", "self"),
    ".helpers.template:render_with_context": Patch(
        "follows private values through templates", "template_str template"
    ),
    ".core:EventBus.async_fire_internal": Patch(
        "notes what a run fires and changes; without it, `--watch` reuses less",
        "self event_type event_data",
        is_harmless=True,
    ),
    ".core:StateMachine.get": Patch("notes which entities are read", "self entity_id"),
    ".core:StateMachine.async_all": Patch("notes which domains are read", "self domain_filter"),
    ".helpers.entity:Entity._async_write_ha_state": Patch(
        "single entities show a given state, or pass theirs to a stand-in", "self"
    ),
    # Standing in for the outside
    ".helpers.trigger:_async_get_trigger_platform": Patch(
        "triggers of integrations stand in", "hass trigger_key"
    ),
    ".helpers.condition:async_validate_condition_config": Patch(
        "conditions of integrations stand in", "hass config"
    ),
    ".components.device_automation.helpers:async_get_device_automation_platform": _DEVICE,
    ".components.device_automation.action:async_get_device_automation_platform": _DEVICE,
    ".components.device_automation.condition:async_get_device_automation_platform": _DEVICE,
    ".components.device_automation.trigger:async_get_device_automation_platform": _DEVICE,
    ".components.recorder.history:state_changes_during_period": Patch(
        "history is kept in memory",
        "hass start_time end_time entity_id no_attributes descending limit"
        " include_start_time_state",
        is_deferred=True,
    ),
    ".components.recorder.history:get_last_state_changes": Patch(
        "history is kept in memory", "hass number_of_states entity_id", is_deferred=True
    ),
    ".core_config:is_docker_env": _CONTAINER,
    ".helpers.system_info:is_docker_env": _CONTAINER,
    ".components.automation:is_disabled_experimental_trigger": _LABS,
    ".components.automation:is_disabled_experimental_condition": _LABS,
    # Files
    ".helpers.storage:Store._async_load_data": Patch("`.storage` is in memory", "self"),
    ".helpers.storage:Store._async_write_data": Patch("`.storage` is in memory", "self data"),
    ".util.yaml:load_yaml_dict": Patch("blueprints come from the host", "fname secrets"),
    ".config:load_yaml_config_file": Patch("a reload reads what the host sent", "config_path"),
    ".config:async_process_component_config": Patch(
        "validates once for all tests", "hass config integration", is_harmless=True
    ),
    # Time and chance
    ".helpers.event:RANDOM_MICROSECOND_MIN": _ON_THE_SECOND,
    ".helpers.event:RANDOM_MICROSECOND_MAX": _ON_THE_SECOND,
    ".helpers.event:_TrackUTCTimeChange._calculate_next": Patch(
        "what is due at the very start is not lost in it", "self utc_now"
    ),
    "ulid_transform:ulid_at_time": Patch("ids are seeded", is_harmless=True),
    "ulid_transform:ulid_now": Patch("ids are seeded", is_harmless=True),
    "pycares:Channel.__init__": Patch("refuses name look-ups made from C", is_harmless=True),
    # Serving the frontend
    ".components.http:async_get_source_ip": _HTTP._replace(parameters="hass"),
    ".components.http:HomeAssistantHTTP.async_bind": _HTTP._replace(is_optional=True),
    ".components.http:HomeAssistantHTTP.start": _HTTP,
    ".components.http:HomeAssistantHTTP.stop": _HTTP,
    "asyncio.selector_events:_HAS_SENDMSG": Patch("isolation refuses sendmsg", is_deferred=True),
    # Starting sooner
    ".loader:BASE_PRELOAD_PLATFORMS": Patch("imports only what is used", is_harmless=True),
    "ssl:SSLContext.load_verify_locations": _NO_CERTIFICATES,
    "ssl:SSLContext.set_default_verify_paths": _NO_CERTIFICATES,
    "builtins:__import__": Patch("defers what only a live system needs", is_harmless=True),
    "mashumaro.config:BaseConfig.lazy_compilation": Patch(
        "writes no parser that is not used", is_optional=True, is_harmless=True
    ),
    ".helpers.restore_state:RestoreStateData.async_dump_states": Patch(
        "states are saved only when a restart will read them", "self", is_harmless=True
    ),
    ".components.homeassistant.triggers.state:async_track_state_change_event": Patch(
        "state triggers are built once for all tests", is_optional=True, is_harmless=True
    ),
    "jinja2:Environment.make_globals": Patch("a macro renders sooner", "self d", is_harmless=True),
    "jinja2:Environment.compile": Patch(
        "compiles each template once, within the budget", "self source", is_harmless=True
    ),
    "jinja2.nodes:_FilterTestCommon.as_const": Patch(
        "notices compiled code that is not safe to keep", "self eval_ctx", is_harmless=True
    ),
}

# Names that hassay reads or overrides, and that no release has promised to keep. A function's
# value is its leading parameters. Those of a domain's own module are checked when it is loaded.
PRIVATE_NAMES: dict[str, str | None] = {
    ".core:State.__init__": "self entity_id state attributes last_changed last_reported"
    " last_updated context validate_entity_id state_info last_updated_timestamp",
    ".core:State._cache": None,
    ".core:StateMachine._states": None,
    ".core:EventBus._listeners": None,
    ".core:ServiceRegistry._hass": None,
    ".helpers.entity:Entity._context": None,
    ".helpers.entity:Entity._async_calculate_state": "self",
    ".helpers.entity:Entity._stringify_state": "self available",
    ".helpers.event:_TRACK_STATE_CHANGE_DATA": None,
    ".helpers.script:_set_result_unless_done": "future",
    ".helpers.storage:Store._data": None,
    ".helpers.trace:TraceElement._result": None,
    ".components.trace.models:ActionTrace._domain": None,
    ".components.trace.models:ActionTrace._trace": None,
    ".components.trace.models:ActionTrace._script_execution": None,
    ".components.automation:AutomationEntity._trigger_config": None,
    ".components.automation.config:_async_validate_config_item": "hass config raise_on_errors",
    ".components.script.config:_async_validate_config_item": "hass object_id config",
    ".core_config:_CUSTOMIZE_CONFIG_SCHEMA": None,
    ".setup:_DATA_SETUP": None,
    ".components.button:ButtonEntity._async_press_action": "self",
    ".components.notify:NotifyEntity._async_send_message": "self",
    ".components.select:SelectEntity._async_select_index": "self",
    ".components.select:SelectEntity._async_offset_index": "self offset cycle",
    ".components.update:UpdateEntity._UpdateEntity__skipped_version": None,
    **{
        f".components.weather:WeatherEntity._weather_option_{measure}_unit": None
        for measure in ("precipitation", "pressure", "temperature", "wind_speed")
    },
    **{
        f".components.template.coordinator:TriggerUpdateCoordinator.{name}": None
        for name in ("_unsub_trigger", "_handle_triggered", "_handle_triggered_with_script")
    },
    ".components.template.binary_sensor:TriggerBinarySensorEntity._auto_off_cancel": None,
    ".components.template.binary_sensor:TriggerBinarySensorEntity._auto_off_time": None,
    ".components.manual.alarm_control_panel:ManualAlarm._state": None,
    ".components.manual.alarm_control_panel:ManualAlarm._previous_state": None,
    ".components.manual.alarm_control_panel:ManualAlarm._state_ts": None,
    ".components.manual.alarm_control_panel:ManualAlarm._pending_time": "self state",
    ".components.integration.sensor:IntegrationSensor._state": None,
    ".components.integration.sensor:IntegrationSensor._last_valid_state": None,
    ".components.mqtt.entity:MqttAvailabilityMixin._available": None,
    ".components.mqtt.entity:MqttAvailabilityMixin._available_latest": None,
}
