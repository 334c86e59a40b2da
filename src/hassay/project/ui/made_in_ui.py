"""What was made in the UI, as values that are located where their owner would click."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from hassay.ha.domains import ENTITY_ID, names
from hassay.logic.literals import entity_ids
from hassay.logic.references import References, StateUse
from hassay.privacy.masking import mask
from hassay.project.definitions import Definition
from hassay.snapshot.model import Dashboard, Entity, HelperEntry, Snapshot
from hassay.source.nodes import UI, Node
from hassay.source.shown import show
from hassay.source.sources import Sources

# The settings that name what a helper follows or switches.
_SOURCES = names(
    """source entity_id entity_ids entities heater humidifier target_sensor indoor_temp_sensor
    outdoor_temp_sensor indoor_humidity_sensor"""
)


@dataclass
class MadeInUi:
    entries: list[Node] = field(default_factory=list)  # helpers made by config flow
    people: list[Node] = field(default_factory=list)
    dashboards: list[Node] = field(default_factory=list)
    energy: list[Node] = field(default_factory=list)

    @property
    def everything(self) -> list[Node]:
        return [*self.entries, *self.people, *self.dashboards, *self.energy]

    def tracked_people(
        self, registry: Mapping[str, Entity], entities: Collection[str]
    ) -> dict[str, Definition]:
        """Those whose state follows a tracker that exists."""
        ids = {
            e.get("unique_id"): name for name, e in registry.items() if e["platform"] == "person"
        }
        return {
            ids[own]: Definition("person", own, "person", own, person)
            for person in self.people
            if (own := person["id"].text) in ids
            and any(tracker.text in entities for tracker in person["device_trackers"].as_list())
        }

    def add_to(self, references: References) -> None:
        """Dashboards aside, which are read as a repository's are."""
        for entry in self.entries:
            if not entry["disabled_by"].value:
                references.add_entities(entry["mentions"])
                for settings in (
                    entry["options"],
                    *(s["data"] for s in entry["subentries"].as_list()),
                ):
                    _add_settings(references, settings)
        for person in self.people:
            references.add_entities(person["device_trackers"])
        for node in (node for top in self.energy for node in top.walk()):
            if ENTITY_ID.fullmatch(node.text):  # an integration's own statistic has a colon
                references.add_entities(node)


def load_made_in_ui(
    sources: Sources, snapshot: Snapshot | None, replaced: Collection[str]
) -> MadeInUi:
    """`replaced` has the URL paths of the dashboards for which the repository has a file."""
    if snapshot is None:
        return MadeInUi()

    def shown(place: str, value: Any) -> Node:
        return show(sources, UI + " ".join(mask(place).split()), value)

    def dashboard(stored: Dashboard) -> Node:
        place, config = f"Dashboards > {stored['title']}", stored["config"]
        if not (isinstance(views := config.get("views"), list) and views):
            return shown(place, config)
        top = shown(place, {**config, "views": []})
        top["views"].value += [shown(f"{place} > {name}", view) for name, view in _named(views)]
        return top

    people = (snapshot.helpers or {}).get("person", ())
    return MadeInUi(
        [
            shown(f"Helpers > {entry['title']}", _as_in_yaml(entry))
            for entry in snapshot.helper_entries or ()
        ],
        [shown(f"People > {person.get('name', person['id'])}", person) for person in people],
        [dashboard(one) for one in snapshot.dashboards or () if one["url_path"] not in replaced],
        [shown("Dashboards > Energy", snapshot.energy)] if snapshot.energy else [],
    )


def _as_in_yaml(entry: HelperEntry) -> HelperEntry:
    """A template helper's options, as Home Assistant rearranges them before it reads them."""
    if entry["domain"] != "template":
        return entry
    options: dict[str, Any] = {}
    for key, value in entry["options"].items():
        is_section = key in ("advanced_options", "additional_options") and isinstance(value, dict)
        options |= value if is_section else {"state" if key == "value_template" else key: value}
    return {**entry, "options": options}


def _named(views: list[Any]) -> Iterator[tuple[str, Any]]:
    for number, view in enumerate(views, 1):
        title = (view.get("title") or view.get("path")) if isinstance(view, dict) else None
        yield str(title or f"view {number}"), view


def _add_settings(references: References, settings: Node) -> None:
    for key, value in settings.items():
        if key in _SOURCES:
            references.add_entities(value)
        elif key != "name" or value.is_template:
            references.scan(value, key)
    if settings["device_id"].text:
        references.add_target(settings.holding({"device_id": settings["device_id"]}))
    # What a history helper counts, or a Bayesian one observes.
    followed = entity_ids(settings["entity_id"])
    for state in settings.first("to_state", "state").as_list() if followed else ():
        if state.text and not state.is_template:
            references.states.append(StateUse(tuple(followed), state.text, state))
