"""The planners, by the names that `--planner` takes."""

from importlib import import_module

from hassay.base.errors import CannotRun
from hassay.base.wording import did_you_mean
from hassay.energy.job import Job
from hassay.energy.planners.base import Planner

_PLANNERS = {
    "optimal": "builtin.Optimal",
    "none": "builtin.NoBattery",
    "self-consumption": "builtin.SelfConsumption",
    "emhass": "emhass.Emhass",
    "haeo": "haeo.Haeo",
    "home": "home.Automations",
    "python:": "external.Function",
    "command:": "external.Program",
}


def open_planner(job: Job) -> Planner:
    kind, colon, _ = job.planner.partition(":")
    if kind + colon not in _PLANNERS:
        names = ", ".join(_PLANNERS).replace("python:", "python:MODULE:FUNCTION") + "PROGRAM"
        hint = did_you_mean(kind, _PLANNERS) or f"use one of {names}"
        raise CannotRun(f"there is no planner called {job.label}; {hint}")
    module, name = _PLANNERS[kind + colon].split(".")
    planner: Planner = getattr(import_module(f"{__name__}.{module}"), name)(job)
    return planner
