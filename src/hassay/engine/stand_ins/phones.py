"""A phone's device action, which Home Assistant turns into that phone's own notify action."""

from typing import Any

from homeassistant.components.device_automation import InvalidDeviceAutomationConfig
from homeassistant.exceptions import TemplateError
from homeassistant.helpers import config_validation, device_registry
from homeassistant.helpers.template import render_complex
from homeassistant.util import slugify


def is_for_a_phone(config: dict[str, Any]) -> bool:
    return (config.get("domain"), config.get("type")) == ("mobile_app", "notify")


def notification_of(config: dict[str, Any], variables: Any) -> dict[str, Any]:
    data = {}
    for key in filter(config.__contains__, ("message", "title", "data")):
        parse = config_validation.template_complex if key == "data" else config_validation.template
        try:
            data[key] = render_complex(parse(config[key]), variables)
        except TemplateError as error:
            raise InvalidDeviceAutomationConfig(f"Error rendering {key}: {error}") from error
    return data


def notify_service_of(hass: Any, device_id: str) -> str | None:
    """It follows the name in the app, whatever the device is called in Home Assistant."""
    device = device_registry.async_get(hass).async_get(device_id)
    service = slugify(f"mobile_app_{device.name}") if device and device.name else None
    return service if service and hass.services.has_service("notify", service) else None
