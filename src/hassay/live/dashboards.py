"""A running home's dashboards, by URL path."""

from collections.abc import Collection
from typing import Any

from hassay.base.errors import CannotRun
from hassay.live.home import ApiError, LiveHome

DEFAULT = "lovelace"
# Home Assistant hangs up on a message of 4 MiB. The rest of the command needs a little of that.
LARGEST = 4 * 2**20 - 1024
Config = dict[str, Any]


class Dashboards:
    def __init__(self, home: LiveHome) -> None:
        self._home = home
        self._listed: dict[str, dict[str, Any]] = {}

    def exists(self, url_path: str) -> bool:
        """As of the last `read`."""
        return url_path in self._listed or url_path == DEFAULT

    def read(self, url_paths: Collection[str]) -> dict[str, Config | None]:
        """None for one that does not exist, or has never been saved."""
        listed = self._home.ask("lovelace/dashboards/list")
        self._listed = {item["url_path"]: item for item in listed}
        for url_path in url_paths:
            if self._listed.get(url_path, {}).get("mode") == "yaml":
                raise CannotRun(f"/{url_path} is a YAML dashboard, which cannot be saved over")
        commands = [{"type": "lovelace/config", **naming(url_path)} for url_path in url_paths]
        configs = {}
        for url_path, reply in zip(url_paths, self._home.ask_all(commands), strict=True):
            if isinstance(reply, ApiError) and reply.code != "config_not_found":
                raise reply
            configs[url_path] = None if isinstance(reply, ApiError) else reply
        return configs

    def load_yaml(self, *, afresh: bool) -> dict[str, ApiError]:
        """Gives those that fail. Unless made to, it looks only at the date of the top file."""
        listed = self._home.ask("lovelace/dashboards/list")
        url_paths = [item["url_path"] for item in listed if item.get("mode") == "yaml"]
        commands = [{"type": "lovelace/config", "force": afresh, **naming(u)} for u in url_paths]
        replies = zip(url_paths, self._home.ask_all(commands), strict=True)
        return {url_path: reply for url_path, reply in replies if isinstance(reply, ApiError)}

    def save(self, url_path: str, config: Config | None) -> None:
        if not self.exists(url_path):
            title = str((config or {}).get("title") or url_path)
            self._listed[url_path] = self._home.ask(
                "lovelace/dashboards/create", url_path=url_path, title=title
            )
        if config is None:
            self._home.ask("lovelace/config/delete", **naming(url_path))
        else:
            self._home.ask("lovelace/config/save", config=config, **naming(url_path))

    def remove(self, url_path: str) -> None:
        if item := self._listed.pop(url_path, None):
            self._home.ask("lovelace/dashboards/delete", dashboard_id=item["id"])


def naming(url_path: str) -> dict[str, str | None]:
    """No path names the default dashboard in every release."""
    return {"url_path": None if url_path == DEFAULT else url_path}
