"""Which kind of home a scenario's setting asks for."""

from hassay.engine.home.home import Home
from hassay.engine.scenario.home import ScenarioHome
from hassay.engine.subject import Subject
from hassay.protocol import Setting


def new_home(subject: Subject, at: str, setting: Setting) -> Home:
    return ScenarioHome(subject, at, setting)
