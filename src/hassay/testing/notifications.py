"""The notifications that are on the home's phones, and what pressing one's button sends back."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from hassay.base.wording import some
from hassay.project.definitions import slug
from hassay.protocol import Call
from hassay.testing.expectations import Unmet
from hassay.testing.failures.bearing import Subject
from hassay.testing.matching import UNKNOWN_PHONE, as_shown, matches
from hassay.testing.model import Answer, Fire


@dataclass(eq=False)
class _Notification:
    phone: str  # its notify action
    device_id: str | None  # where that is not known
    texts: dict[str, Any]  # the title and the message
    data: dict[str, Any]

    @property
    def buttons(self) -> list[dict[str, Any]]:
        listed = self.data.get("actions")
        return [one for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []

    @property
    def slot(self) -> tuple[Any, ...]:
        """A notification replaces the one on the same phone that has its tag."""
        return self.phone, self.device_id, str(self.data.get("tag") or id(self))

    def holds(self, text: str) -> bool:
        return any(text in str(one) for one in self.texts.values())


class Notifications:
    def __init__(self) -> None:
        self._shown: dict[tuple[Any, ...], _Notification] = {}  # the oldest first
        self._gone: list[tuple[_Notification, str]] = []

    def receive(self, calls: Iterable[Call]) -> None:
        for call in calls:
            action, sent = call["action"], call["data"]
            if action.startswith("notify.") or action == UNKNOWN_PHONE:
                data = sent["data"] if isinstance(sent.get("data"), dict) else {}
                texts = {key: text for key, text in sent.items() if key in ("title", "message")}
                new = _Notification(action, sent.get("device_id"), texts, data)
                is_clearing = sent.get("message") == "clear_notification"
                self._remove(new, "cleared" if is_clearing else "replaced")
                if new.buttons and not is_clearing:
                    self._shown[new.slot] = new

    def answer(self, answer: Answer, devices: Iterable[Mapping[str, Any]]) -> Fire:
        """The event, from the latest notification that fits."""
        fitting = [one for one in reversed(self._shown.values()) if _fits(one, answer)]
        pressable = [(one, button) for one in fitting for button in _named(one, answer)]
        if not pressable:
            raise Unmet(self._why_not(answer), Subject([answer.phone or "notify.*"]))
        notification, button = pressable[0]
        data = _event_data(notification, button, answer, _is_apple(notification, devices))
        if str(notification.data.get("sticky")).lower() != "true":
            self._remove(notification, "answered")
        return Fire(event_type="mobile_app_notification_action", data=data)

    def _remove(self, notification: _Notification, how: str) -> None:
        if old := self._shown.pop(notification.slot, None):
            self._gone.append((old, how))

    def _why_not(self, answer: Answer) -> str:
        title = as_shown(answer.title)
        lines = [f"no notification has the button {json.dumps(title, ensure_ascii=False)}"]
        gone = [how for old, how in self._gone if _fits(old, answer) and _named(old, answer)]
        lines += [f"the one that had it was {how}" for how in gone[-1:]]
        for one in list(self._shown.values())[-6:]:
            about = json.dumps(one.texts, ensure_ascii=False, default=str)
            buttons = some((f'"{button.get("title")}"' for button in one.buttons), 10)
            lines.append(f"  {one.phone} {about} has {buttons}")
        return "\n".join(lines)


def _fits(notification: _Notification, answer: Answer) -> bool:
    is_there = answer.phone in (None, notification.phone)
    return is_there and (answer.notification is None or notification.holds(answer.notification))


def _named(notification: _Notification, answer: Answer) -> list[dict[str, Any]]:
    """A notification with one button can be answered by its own title."""
    buttons = notification.buttons
    named = [button for button in buttons if matches(answer.title, button.get("title"))]
    is_its_own = len(buttons) == 1 and matches(answer.title, notification.texts.get("title"))
    return named or (buttons if is_its_own else [])


def _event_data(
    notification: _Notification, button: dict[str, Any], answer: Answer, is_apple: bool | None
) -> dict[str, Any]:
    """Apple's app sends `action_data` back, and Android's the notification's other fields."""
    title, action = button.get("title"), button.get("action", button.get("identifier"))
    if action is None:
        raise Unmet(f'the button "{title}" has no `action`, so a phone would not show it')
    if action == "URI" and is_apple is False:
        raise Unmet(f'the button "{title}" opens a link, and sends nothing back')
    takes_text = action == "REPLY" or str(button.get("behavior")).lower() == "textinput"
    if takes_text != (answer.reply is not None):
        advice = "asks for text; give it as `reply`" if takes_text else "takes no `reply`"
        raise Unmet(f'the button "{title}" {advice}')
    data: dict[str, Any] = {}
    if not is_apple:
        fields = notification.texts | notification.data
        data |= {key: str(v) for key, v in fields.items() if not isinstance(v, dict | list)}
        for number, one in enumerate(notification.buttons, 1):
            data[f"action_{number}_key"] = str(one.get("action"))
            data[f"action_{number}_title"] = str(one.get("title"))
    data.pop("action_data", None)
    if is_apple is not False and "action_data" in notification.data:
        data["action_data"] = notification.data["action_data"]
    return data | {"action": str(action)} | ({"reply_text": answer.reply} if takes_text else {})


def _is_apple(notification: _Notification, devices: Iterable[Mapping[str, Any]]) -> bool | None:
    for device in devices:
        own = f"notify.{slug('mobile_app_' + (device.get('name') or ''))}"
        if own == notification.phone and device.get("manufacturer"):
            return bool(device["manufacturer"] == "Apple")
    return None
