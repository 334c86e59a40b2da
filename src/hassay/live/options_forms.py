"""The form that a helper's options dialog opens with. Each is closed again unsent."""

from typing import Any

from hassay.live import web
from hassay.live.home import LiveHome

_FLOWS = "/api/config/config_entries/options/flow"


def options_forms(
    home: LiveHome, entry_ids: list[str], timeout: float
) -> dict[str, dict[str, Any]]:
    """By entry id. Only an administrator is shown any."""

    async def read() -> dict[str, dict[str, Any]]:
        forms = {}
        async with web.session(home.url) as client:
            client.headers.update(home.authorization)
            for entry_id in entry_ids:
                async with client.post(home.url + _FLOWS, json={"handler": entry_id}) as response:
                    form = web.json_or_none(await response.read())
                if response.status == 401:
                    break
                if isinstance(form, dict) and form.get("type") in ("form", "menu"):
                    forms[entry_id] = form
                    async with client.delete(f"{home.url}{_FLOWS}/{form['flow_id']}"):
                        pass
        return forms

    return web.run(home.url, read(), timeout) if entry_ids else {}
