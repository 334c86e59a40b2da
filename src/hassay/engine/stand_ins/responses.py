"""What an unmocked action of Home Assistant's own answers: its real shape, with stated values."""

from collections.abc import Callable
from datetime import date
from typing import Any

from homeassistant.util import dt as dt_util

Data = dict[str, Any]
_TEXT, _ID = "stand-in", "stand_in"
_URL = "http://stand-in.invalid/"
_BY_SELECTOR = {"boolean": False, "number": 0, "object": {}}


def response_to(action: str, data: Data, entity_ids: list[str]) -> Data:
    """`data` is as it was written, and no schema has judged it."""
    domain = action.partition(".")[0]
    if answer := _BY_ENTITY.get(action):
        return {entity_id: answer(data) for entity_id in entity_ids}
    answer = _WHOLE.get(action) or _WHOLE.get(domain)
    return answer(data) if answer else {}


def _mapping(value: Any) -> Data:
    return value if isinstance(value, dict) else {}


def _conversation(data: Data) -> Data:
    return {
        "response": {
            "speech": {"plain": {"speech": _TEXT, "extra_data": None}},
            "card": {},
            "language": data.get("language", "en"),
            "response_type": "action_done",
            "data": {"success": [], "failed": []},
        },
        "conversation_id": data.get("conversation_id", _ID),
        "continue_conversation": False,
    }


def _generated_data(data: Data) -> Data:
    fields = {name: _field(spec) for name, spec in _mapping(data.get("structure")).items()}
    return {"conversation_id": _ID, "data": fields or _TEXT}


def _field(spec: Any) -> Any:
    selector = _mapping(_mapping(spec).get("selector"))
    kind, settings = next(((k, _mapping(v)) for k, v in selector.items()), ("text", {}))
    if settings.get("multiple"):
        return []
    if isinstance(options := settings.get("options"), list) and options:
        return _mapping(options[0]).get("value", options[0])
    return settings.get("min", _BY_SELECTOR.get(kind, _TEXT))


def _generated_image(data: Data) -> Data:
    return {
        "conversation_id": _ID,
        "mime_type": "image/png",
        "width": 1024,
        "height": 1024,
        "model": _TEXT,
        "revised_prompt": data.get("instructions"),
        "media_source_id": f"media-source://ai_task/image/{_ID}.png",
        "url": f"/ai_task/image/{_ID}.png",
    }


def _evaluation(data: Data) -> Data:
    questions = _mapping(data.get("questions"))
    return {"answers": {name: _evaluated(_mapping(asked)) for name, asked in questions.items()}}


def _evaluated(question: Data) -> Data:
    """No, or the first of the criteria."""
    kind, criteria = question.get("type"), question.get("criteria")
    if not (criteria and isinstance(criteria, dict | list)):
        return {"noul": 0.0, "type": kind}
    chances = [1.0] + [0.0] * (len(criteria) - 1)
    if isinstance(criteria, list):
        return {"score": 0.0, "probabilities": chances, "type": kind}
    by_choice = dict(zip(criteria, chances, strict=True))
    return {"choice": next(iter(criteria)), "probabilities": by_choice, "type": kind}


def _workday(data: Data) -> Data:
    day = data.get("check_date")
    day = day if isinstance(day, date) else dt_util.parse_date(str(day)[:10])
    return {"workday": bool(day and day.weekday() < 5)}


def _history(data: Data) -> Data:
    return {"history": {}, **({"truncated": []} if data.get("allow_truncation") else {})}


_BY_ENTITY: dict[str, Callable[[Data], Data]] = {
    "timer_list.create_timer": lambda _: {"timer_id": _ID},
    "timer_list.get_timers": lambda _: {"timers": []},
    "workday.check_date": _workday,
}
# By action, or by domain.
_WHOLE: dict[str, Callable[[Data], Data]] = {
    "ai_task.evaluate": _evaluation,
    "ai_task.generate_data": _generated_data,
    "ai_task.generate_image": _generated_image,
    "assist_satellite.ask_question": lambda _: {"id": None, "sentence": _TEXT, "slots": {}},
    "conversation.process": _conversation,
    "file.read_file": lambda _: {"data": {}},
    "hassio.backup_full": lambda _: {"backup": _ID},
    "hassio.backup_partial": lambda _: {"backup": _ID},
    "media_extractor.extract_media_url": lambda _: {"url": _URL},
    "recorder.get_history": _history,
    "recorder.get_statistics": lambda _: {"statistics": {}},
    "rest_command": lambda _: {"status": 200, "content": "", "headers": {}},
    "shell_command": lambda _: {"returncode": 0, "stdout": "", "stderr": ""},
}
