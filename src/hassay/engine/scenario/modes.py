"""Which kind of home a scenario's setting asks for."""

from hassay.engine.home.home import Home
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.scenario.clocks import RealLoop
from hassay.engine.scenario.home import ScenarioHome
from hassay.protocol import Overlay, Site
from hassay.protocol.verbs import FrontendVerbs


class BrowsableHome(ScenarioHome, FrontendVerbs):
    loop_type = RealLoop

    def __init__(self, loaded: LoadedConfig, at: str, setting: Overlay) -> None:
        super().__init__(loaded, at, setting)
        self._listener = setting["listener"]

    def serve(self, site: Site) -> str:
        from hassay.engine.scenario.frontend import serve

        return self._loop.complete(serve(self.hass, self.loaded, self._listener, site))

    def add_dashboard_cards(self, url_path: str, cards: list[dict[str, object]]) -> None:
        dashboard = self.hass.data["lovelace"].dashboards[url_path]
        self._loop.complete(dashboard.async_save({"views": [{"cards": cards}]}))


def new_home(loaded: LoadedConfig, at: str, setting: Overlay) -> Home:
    return (BrowsableHome if "listener" in setting else ScenarioHome)(loaded, at, setting)
