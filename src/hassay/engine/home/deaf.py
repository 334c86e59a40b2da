"""What takes a given helper's place while the home starts, where some actions must still work."""

from typing import Any

from hassay.engine.errors import RequestError

_CHANGES_THE_STATE = (
    *("async_turn_", "async_toggle", "async_select_", "async_handle_select_option"),
    *("async_first", "async_last", "async_next", "async_previous"),
)


async def _nothing(*arguments: Any, **options: Any) -> None:
    pass


class Deaf:
    """It ignores the actions that would change its state. So an automation can be triggered."""

    def __init__(self, entity: Any) -> None:
        self._entity = entity

    def __getattr__(self, name: str) -> Any:
        return _nothing if name.startswith(_CHANGES_THE_STATE) else getattr(self._entity, name)


class DeafSelect(Deaf):
    """A dropdown takes new options, and keeps its own among them."""

    def __init__(self, entity: Any, is_on_trust: bool) -> None:
        """`is_on_trust` if it was given an option that only the start-up can supply."""
        super().__init__(entity)
        self._option = entity.state
        self._own = [one for one in entity.options if one != self._option or not is_on_trust]
        self._is_possible = not is_on_trust

    async def async_set_options(self, options: list[str]) -> None:
        self._own = options
        self._is_possible |= self._option in options
        await self._entity.async_set_options(
            options + [self._option] * (self._option not in options)
        )

    def require_possible(self) -> None:
        if not self._is_possible:
            name, options = self._entity.entity_id, ", ".join(self._own)
            raise RequestError(
                f'{name} cannot be "{self._option}": its options are {options}', name
            )
