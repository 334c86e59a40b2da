"""Plain-words messages for files that pydantic models describe."""

from collections.abc import Iterable
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict
from pydantic_core import ErrorDetails

from hassay.base.wording import did_you_mean


class Strict(BaseModel):
    """A misspelt key is an error, so it cannot silently drop what the user meant."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def describe(error: ErrorDetails, model: type[BaseModel]) -> str:
    """What is wrong, without the value, which may be private."""
    path = ".".join(str(step) for step in error["loc"])
    if error["type"] == "extra_forbidden":
        keys = sorted(_keys_at(model, error["loc"][:-1]))
        hint = did_you_mean(str(error["loc"][-1]), keys) or f"expected one of {', '.join(keys)}"
        return f"unknown key {path}; {hint}"
    if error["type"] == "missing":
        return f"{path} is missing"
    problem = error["msg"].removeprefix("Value error, ")
    if error["type"] in ("model_type", "dict_type"):
        problem = "expected keys and values"
    return f"{path}: {problem}" if path else problem


def _keys_at(model: type[BaseModel], path: Iterable[str | int]) -> Iterable[str]:
    for step in path:
        field = model.model_fields.get(str(step))
        model = (field and _model_in(field.annotation)) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
