"""`.storage`, kept in memory so that each forked home has its own."""

from typing import Any

from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads

from hassay.engine import patches

_stored: dict[str, dict[str, Any]] = {}
_LOAD = ".helpers.storage:Store._async_load_data"
_load_and_migrate = patches.original(_LOAD)
_DUMP = ".helpers.restore_state:RestoreStateData.async_dump_states"
_dump = patches.original(_DUMP)


def reset(stores: dict[str, dict[str, Any]]) -> None:
    _stored.clear()
    replace(stores)
    patches.replace(_LOAD, _load)
    patches.replace(".helpers.storage:Store._async_write_data", _write)
    patches.replace(_DUMP, _dump_on_stopping)


def replace(stores: dict[str, dict[str, Any]]) -> None:
    _stored.update(stores)


async def _load(store: Any) -> Any:
    if store._data is not None:
        return await _load_and_migrate(store)
    if store.key not in _stored:
        return None
    document = dict(_stored[store.key])
    if "data_func" in document:
        document["data"] = document.pop("data_func")()
    # Offered as a pending write, which Home Assistant migrates just as it does a file.
    store._data = pending = json_loads(json_bytes(document))
    try:
        return await _load_and_migrate(store)
    finally:
        if store._data is pending:
            store._data = None


async def _write(store: Any, document: dict[str, Any]) -> None:
    """Serialising waits for a restart, which most runs never have."""
    _stored[store.key] = document


async def _dump_on_stopping(restorer: Any) -> None:
    """The others, every quarter of an hour, are against a crash. That last one replaces them."""
    if restorer.hass.is_stopping:
        await _dump(restorer)
