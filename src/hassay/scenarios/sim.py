"""`hassay sim`: a scenario or a configuration, running in real time for a browser."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NoReturn

from slugify import slugify

from hassay.base.errors import CannotRun
from hassay.client.browsable import BrowsableHome, browsable
from hassay.client.engines import launcher_for
from hassay.environments.environment import Environment
from hassay.privacy import masking
from hassay.project.project import NO_VERSION, Project
from hassay.protocol import EngineInput, IntegrationSource, Overlay, Site, StateUpdate
from hassay.scenarios import folders, run
from hassay.scenarios.capturing.sanitise import masked
from hassay.scenarios.comparing.values import State, timestamp, with_texts
from hassay.scenarios.model import Scenario
from hassay.scenarios.subjects import Subjects, holds_configuration
from hassay.source.nodes import Kind, Node

_OWN_DASHBOARD = "hassay-scenario"


def shifted(inputs: list[State], by: timedelta) -> list[State]:
    """Every date and time in states and attributes, keys included, moved by as much."""
    by = timedelta(seconds=round(by.total_seconds()))

    def move(text: str) -> str:
        moment = timestamp(text)
        if not moment or not 1970 < moment.year < 3000:  # these stand for never
            return text
        return (moment + by).isoformat(text[10])

    moved: list[State] = with_texts(inputs, move)
    return moved


def simulate(
    path: Path, subjects: Subjects, port: int, interval: float, say: Callable[[str], None]
) -> NoReturn:
    """Runs until it is interrupted."""
    scenario = entry = None
    setting = Overlay(inputs=[], config={})
    if path.is_dir() and not folders.is_scenario(path) and holds_configuration(path):
        subject: Any = path.resolve()
    else:
        scenario, adapter = run.load(folders.only_one(path), Path.cwd(), subjects)
        subject = subjects.subject_of(scenario)
        setting = Overlay(inputs=_inputs_now(scenario), config=scenario.core_settings)
    loaded: EngineInput | IntegrationSource
    mask: Callable[[str], str] = partial(masked, holder=scenario and scenario.config)
    if isinstance(subject, Path):
        engines = subjects.engines_for(
            subject, scenario.environment.ha_version if scenario else None
        )
        environment, loaded = _environment_of(engines.project), engines.world
        site, mask = _site_of(engines.project), masking.mask
    else:
        assert scenario
        entry = adapter.entry(scenario)
        environment = Environment(subjects.version_for(scenario, subject))
        loaded = source = subject.installed_in(environment)
        site = Site(dashboards=[], www=None)
    if needs_dashboard := not site["dashboards"]:
        site["dashboards"].append({"url_path": _OWN_DASHBOARD, "title": "Entities", "config": {}})
    with browsable(environment, loaded, setting, port) as home:
        link = home.origin + home.serve(site)
        if entry is not None:
            home.add_entry(source, entry)
        outcome = home.outcome(patience=2)
        if outcome["failure"]:
            raise CannotRun(run.told_safely(outcome["failure"], outcome["logged"], scenario))
        if needs_dashboard:
            given = [state["entity_id"] for state in setting["inputs"]]
            lists = {"Outputs": [n for n in outcome["states"] if n not in given], "Inputs": given}
            cards = [{"type": "entities", "title": t, "entities": e} for t, e in lists.items() if e]
            home.add_dashboard_cards(_OWN_DASHBOARD, cards)
        say(f"Home Assistant is running. Open this link; Ctrl-C stops it.\n{link}")
        _keep_running(home, scenario, interval, lambda text: say(mask(text)))


def _keep_running(
    home: BrowsableHome, scenario: Scenario | None, interval: float, say: Callable[[str], None]
) -> NoReturn:
    due = time.monotonic() + interval
    while True:
        home.wait(0.5)
        for call in home.calls:
            say(f"{call['time'][11:19]} {call['action']} {', '.join(call['entity_id'])}".strip())
        for error in home.errors:
            say(f"{error['time'][11:19]} error: {error['text']}")
        home.calls.clear()
        home.errors.clear()
        if scenario and time.monotonic() >= due:
            due = time.monotonic() + interval
            home.set(_refreshed(scenario))


def _inputs_now(scenario: Scenario) -> list[State]:
    return shifted(scenario.inputs, datetime.now(UTC) - scenario.start)


def _refreshed(scenario: Scenario) -> dict[str, StateUpdate]:
    """Only inputs that hold a time, so that a switch stays as it was clicked."""
    return {
        now["entity_id"]: StateUpdate(state=now["state"], attributes=now["attributes"])
        for then, now in zip(scenario.inputs, _inputs_now(scenario), strict=True)
        if (then["state"], then["attributes"]) != (now["state"], now["attributes"])
    }


def _environment_of(project: Project) -> Environment:
    """A socket cannot be handed down into a container."""
    if not project.ha_version:
        raise CannotRun(NO_VERSION)
    launcher = launcher_for(project) if project.settings.runner == "local" else None
    return launcher if isinstance(launcher, Environment) else Environment(project.ha_version)


def _site_of(project: Project) -> Site:
    declared = {
        PurePosixPath(dashboard["filename"].text).name: (str(url_path), dashboard["title"].text)
        for body in project.configuration.bodies("lovelace")
        for url_path, dashboard in body["dashboards"].items()
    }
    dashboards: dict[str, dict[str, Any]] = {}
    for node in (node for node in project.dashboards if node.is_mapping):
        file = PurePosixPath(node.location.file)
        own = slugify(project.settings.deploy.dashboards.get(str(file), file.stem))
        url_path, title = declared.get(file.name, (own if "-" in own else f"dashboard-{own}", ""))
        url_path += f"-{len(dashboards)}" if url_path in dashboards else ""
        title = title or node["title"].text or file.stem
        dashboards[url_path] = {"url_path": url_path, "title": title, "config": _plain(node)}
    return Site(dashboards=list(dashboards.values()), www=str(project.folder / "www"))


def _plain(node: Node) -> Any:
    if node.is_mapping:
        return {str(k): _plain(child) for k, child in node.items() if child.kind is not Kind.BROKEN}
    if node.is_list:
        return [_plain(child) for child in node.value if child.kind is not Kind.BROKEN]
    return node.value
