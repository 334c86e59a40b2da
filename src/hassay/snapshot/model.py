"""snapshot.json: what exists in a home, in the shapes of Home Assistant's WebSocket replies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, with_config
from typing_extensions import TypedDict

from hassay.base.documents import checked, read_json, require_format
from hassay.base.errors import CannotRun
from hassay.base.files import MEGABYTE
from hassay.base.timezones import known_zone
from hassay.ha.domains import ENTITY_ID

FORMAT = 2
MAX_SNAPSHOT_BYTES = 50 * MEGABYTE

# Replies gain fields with each release, so those that hassay does not read pass through.
_open = with_config(ConfigDict(extra="allow"))
EntityId = Annotated[str, Field(pattern=f"^{ENTITY_ID.pattern}$")]


@_open
class Config(TypedDict, total=False):
    version: str
    time_zone: Annotated[str, AfterValidator(known_zone)]
    latitude: float
    longitude: float
    components: list[str]


@_open
class State(TypedDict):
    entity_id: EntityId
    state: str
    attributes: NotRequired[dict[str, Any]]
    made_up: NotRequired[list[str]]  # attributes of which only the name and the shape are true
    partial: NotRequired[bool]  # no state was stored, so it has more attributes than these


@_open
class Entity(TypedDict):
    entity_id: EntityId
    platform: str
    id: NotRequired[str]
    unique_id: NotRequired[Any]
    config_entry_id: NotRequired[str | None]
    device_id: NotRequired[str | None]
    disabled_by: NotRequired[str | None]
    capabilities: NotRequired[dict[str, Any] | None]
    orphaned: NotRequired[bool]  # its integration no longer provides it


@_open
class Device(TypedDict):
    id: str
    name: NotRequired[str | None]
    name_by_user: NotRequired[str | None]
    disabled_by: NotRequired[str | None]


@_open
class Area(TypedDict):
    area_id: str
    name: str


@_open
class Floor(TypedDict):
    floor_id: str
    name: str


@_open
class Label(TypedDict):
    label_id: str
    name: str


@_open
class Helper(TypedDict):
    """An item of the store of that name: an `input_*`, counter, timer, schedule, person or zone."""

    id: str


@_open
class Subentry(TypedDict):
    subentry_id: str
    subentry_type: str
    title: str
    data: dict[str, Any]


@_open
class HelperEntry(TypedDict):
    """A helper made by config flow, under the names that `core.config_entries` uses."""

    entry_id: str
    domain: str
    title: str
    options: dict[str, Any]
    version: NotRequired[int]  # absent where the source does not tell: the release's own, then
    minor_version: NotRequired[int]
    subentries: NotRequired[list[Subentry]]
    disabled_by: NotRequired[str | None]
    partial: NotRequired[bool]  # a setting is missing or was hidden, so it must not be run
    mentions: NotRequired[list[str]]  # the entities that its hidden settings name


class Dashboard(TypedDict):
    """One that is edited in the UI."""

    url_path: str
    title: str
    config: dict[str, Any]


class Snapshot(BaseModel):
    """A part that is None was not captured, which differs from being empty."""

    model_config = ConfigDict(defer_build=True)

    format: int
    # Stored files lack the entities that have no unique id and save no state.
    source: Literal["api", "files"] | None = None
    config: Config = Field(default=Config())
    states: list[State] = Field(default=[])
    entities: list[Entity] = Field(default=[])
    services: dict[str, dict[str, Any]] | None = None
    # What custom integrations describe, where the source cannot list the actions that exist.
    custom_actions: dict[str, dict[str, Any]] | None = None
    devices: list[Device] | None = None
    areas: list[Area] | None = None
    floors: list[Floor] | None = None
    labels: list[Label] | None = None
    helpers: dict[str, list[Helper]] | None = None
    helper_entries: list[HelperEntry] | None = None
    dashboards: list[Dashboard] | None = None
    energy: dict[str, Any] | None = None  # the energy dashboard's sources
    deleted: list[str] | None = None  # ids that the registry remembers as removed
    renamed: dict[str, str] | None = None  # today's id, by one that the entity had before
    sources: dict[str, str] | None = None  # the integration of each entity with no registry entry
    # Of entities made by YAML: this repository's, or YAML that only the home has.
    origins: dict[str, Literal["repository", "elsewhere"]] | None = None


def true_attributes(state: Mapping[str, Any]) -> dict[str, Any]:
    made_up = state.get("made_up", ())
    return {key: value for key, value in state.get("attributes", {}).items() if key not in made_up}


def without_made_up(snapshot: Snapshot) -> Snapshot:
    states = [
        {**state, "attributes": true_attributes(state)} if "made_up" in state else state
        for state in snapshot.states
    ]
    return snapshot.model_copy(update={"states": states})


def load_snapshot(path: Path, name: str) -> Snapshot:
    document = read_json(path, name, MAX_SNAPSHOT_BYTES)
    require_format(document, FORMAT, name)
    snapshot = checked(Snapshot, document, name)
    if not (snapshot.states or snapshot.entities):
        raise CannotRun(f"{name}: the snapshot holds no states and no entities")
    return snapshot
