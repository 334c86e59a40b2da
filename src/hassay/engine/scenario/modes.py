"""Which kind of home a scenario's setting asks for."""

from hassay.engine.home.home import Home
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.scenario.home import ScenarioHome
from hassay.engine.sim.home import BrowsableHome
from hassay.protocol import Overlay


def new_home(loaded: LoadedConfig, at: str, setting: Overlay) -> Home:
    return (BrowsableHome if "listener" in setting else ScenarioHome)(loaded, at, setting)
