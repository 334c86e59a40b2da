"""hassay.toml."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from posixpath import join, normpath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError

from hassay.base.errors import CannotRun
from hassay.base.files import MAX_DEPTH, MEGABYTE, TOO_DEEP, pasted_character, read_text
from hassay.base.models import Strict, describe
from hassay.ha.domains import ENTITY_ID
from hassay.ha.roots import configuration_below
from hassay.project.definitions import slug
from hassay.project.energy_settings import Energy
from hassay.snapshot.id_list import parse_id_list
from hassay.source.problems import Severity

SETTINGS_FILE = "hassay.toml"
# tomllib's time and memory grow with the square of the number of parts in a dotted key.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_TOO_MANY_PARTS = rf"\.(?:{_KEY_PART}\.){{{MAX_DEPTH - 1}}}"


def _entity_id(text: str) -> str:
    entity_id = text.strip().lower()
    if not ENTITY_ID.fullmatch(entity_id.replace("*", "x")):
        raise ValueError(f"{text!r} is not an entity id, such as light.hall")
    return entity_id


class Entities(Strict):
    required: list[Annotated[str, AfterValidator(_entity_id)]] = Field(default=[])
    forbidden: list[Annotated[str, AfterValidator(_entity_id)]] = Field(default=[])


class Paths(Strict):
    config: str = "."
    snapshot: str = "tests/fixtures/snapshot.json"
    entities: str = "tests/fixtures/entities.txt"
    allowlist: str = "tests/fixtures/entities_allow.txt"
    secrets: str = "tests/fixtures/ci_secrets.yaml"
    baseline: str = "tests/fixtures/baseline.json"
    tests: str = "tests"
    lovelace: list[str] = Field(default=["lovelace/*.json"])
    grafana: list[str] = Field(default=["grafana/*.json"])


def _host(text: str) -> str:
    if not re.fullmatch(r"[^\s-]\S*", text):
        raise ValueError("write it like root@homeassistant.local or ssh://root@host:22222")
    return text


class GrafanaDeploy(Strict):
    folder: str | None = None
    ssh: Annotated[str, AfterValidator(_host)] | None = None
    url: str | None = None
    through_ssh: bool = False
    query: bool = False
    wait: int = Field(default=60, ge=0, le=3600)


class Deploy(Strict):
    url: str | None = None
    ssh: Annotated[str, AfterValidator(_host)] | None = None
    ssh_options: list[str] = Field(default=[])
    folder: str | None = None
    include: list[str] = Field(default=[])
    exclude: list[str] = Field(default=[])
    check_command: str | None = None
    restart_command: str | None = None
    wait: int = Field(default=120, ge=0, le=86_400)
    timeout: int = Field(default=600, ge=1, le=86_400)
    confirm_within: int = Field(default=90, ge=3, le=3600)
    dashboards: dict[str, str] = Field(default={})
    grafana: GrafanaDeploy = Field(default_factory=GrafanaDeploy)


class Settings(Strict):
    ha_version: str | None = None
    runner: Literal["local", "docker"] = "local"
    python: str | None = None
    custom_integrations: list[str] = Field(default=[])
    rule_files: list[str] = Field(default=[])
    test_timeout: float = Field(default=120, gt=0, le=86_400)
    energy: Energy | None = None
    entities: Entities = Field(default_factory=Entities)
    paths: Paths = Field(default_factory=Paths)
    deploy: Deploy = Field(default_factory=Deploy)
    rules: dict[str, Literal[Severity, "off"]] = Field(default={})

    def dashboard_path(self, name: str) -> str:
        """The URL path that a deploy gives to the dashboard in a file."""
        usual = slug(PurePosixPath(name).stem).replace("_", "-")
        usual = usual if "-" in usual or usual == "lovelace" else f"dashboard-{usual}"
        return self.deploy.dashboards.get(name, usual).strip("/")


def settings_above(path: Path) -> Path | None:
    """The nearest folder with a hassay.toml."""
    return next((one for one in path.resolve().parents if (one / SETTINGS_FILE).is_file()), None)


def read_settings(folder: Path, to_be_written: Collection[str] = (), name: str = "") -> Settings:
    """The file is optional. `to_be_written` names the paths that need not exist yet."""
    file = folder / SETTINGS_FILE
    text = read_text(file, name or SETTINGS_FILE) if file.exists() else ""
    return parse_settings(folder, text, to_be_written)


def parse_settings(root: Path, text: str, to_be_written: Collection[str] = ()) -> Settings:
    try:
        settings = Settings.model_validate(_load_toml(text))
    except ValidationError as error:
        faults = [f"{SETTINGS_FILE}: {describe(fault, Settings)}" for fault in error.errors()]
        raise CannotRun("\n".join(faults)) from None
    # A default may be absent. A path that the user wrote may not, or a slip would check nothing.
    for key in sorted(settings.paths.model_fields_set - {"baseline", *to_be_written}):
        written = getattr(settings.paths, key)
        for path in [written] if isinstance(written, str) else written:
            if not ((root / path).exists() or matching(root, path)):
                raise CannotRun(f"{SETTINGS_FILE}: paths.{key}: {path} does not exist")
    if "entities" not in to_be_written:
        _refuse_empty_list(root, settings.paths)
    is_placed = "config" in settings.paths.model_fields_set
    below = None if is_placed else configuration_below(root)
    target = settings.deploy.folder  # a local one holds a configuration too, but not this one
    if not below or (target and (root / below).resolve() == (root / target).resolve()):
        return settings
    return _moved_to(root, below, settings, to_be_written)


def _moved_to(root: Path, below: str, settings: Settings, unwritten: Collection[str]) -> Settings:
    """For a configuration in a subfolder, which may have its settings and tests beside it."""
    folder, own = root / below, settings.paths.model_fields_set
    is_at_root = (root / SETTINGS_FILE).exists() or (root / "tests").exists()
    if is_at_root or not ((folder / SETTINGS_FILE).exists() or (folder / "tests").exists()):
        moved: dict[str, Any] = {"config": below}
    else:
        settings = read_settings(folder, unwritten, f"{below}/{SETTINGS_FILE}")
        own = settings.paths.model_fields_set

        def within(path: Any) -> Any:
            is_one = isinstance(path, str)
            return normpath(join(below, path)) if is_one else list(map(within, path))

        moved = {key: within(path) for key, path in settings.paths}
        settings = settings.model_copy(update={"rule_files": within(settings.rule_files)})
    paths = Paths.model_construct(own, **(dict(settings.paths) | moved))
    return settings.model_copy(update={"paths": paths})


def _load_toml(text: str) -> dict[str, Any]:
    if len(text) > MEGABYTE:
        raise CannotRun(f"{SETTINGS_FILE}: the file is too large: the limit is 1 MB")
    try:
        if not re.search(_TOO_MANY_PARTS, text):
            return tomllib.loads(text)
    except RecursionError:
        pass
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        hint = line and pasted_character(text.split("\n")[int(line[1]) - 1])
        why = f"{error}; {hint}" if hint else error
        raise CannotRun(f"{SETTINGS_FILE}: invalid TOML: {why}") from None
    raise CannotRun(f"{SETTINGS_FILE}: {TOO_DEEP}")


def _refuse_empty_list(root: Path, paths: Paths) -> None:
    """A refresh that failed leaves one, and with it every entity id would pass unchecked."""
    name = paths.entities
    is_all_there_is = (root / name).exists() and not (root / paths.snapshot).exists()
    if is_all_there_is and not parse_id_list(name, read_text(root / name, name)):
        raise CannotRun(
            f"{name}: the file lists no entity; fill it with `hassay snapshot`, or delete it"
        )


def matching(root: Path, pattern: str) -> list[Path]:
    try:
        return sorted(path for path in root.glob(pattern) if path.is_file())
    except (ValueError, NotImplementedError):
        raise CannotRun(f"{SETTINGS_FILE}: {pattern!r} is not a relative path or glob") from None
