"""Which of a repository's files go to Home Assistant's configuration folder."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

import yaml

from hassay.base.errors import CannotRun
from hassay.ha.domains import names
from hassay.project.project import Project
from hassay.project.settings import SETTINGS_FILE, matching
from hassay.source.nodes import Node

# Home Assistant reads these folders with no line in the configuration.
BY_CONVENTION = names(
    "blueprints custom_components custom_sentences custom_templates python_scripts"
)
_NEVER_FOLDERS = names(".cloud .git .github .hassay .storage __pycache__")
_NEVER_FILES = re.compile(
    r"secrets\.yaml|hassay\.toml|\.ha_version|.*\.(db|sqlite3?)(-\w+)?|.*\.test\.ya?ml"
)
_LIVE_PREFIX = re.compile(r"^(/config/|/homeassistant/|\./)")
_WORD = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s'"();|&<>=,]+)""")


@dataclass(frozen=True)
class File:
    name: str  # in the repository
    content: bytes
    is_executable: bool = False


def read_file(project: Project, path: Path) -> File:
    return File(project.sources.name(path), path.read_bytes(), bool(path.stat().st_mode & 0o100))


def is_protected(path: str) -> bool:
    """Whether a path on the target is one that no deploy may write or remove."""
    *folders, name = path.lower().split("/")
    return bool(_NEVER_FOLDERS.intersection(folders) or _NEVER_FILES.fullmatch(name))


class Payload:
    """Paths are relative to the configuration folder."""

    def __init__(self, project: Project) -> None:
        self._project = project
        paths = project.settings.paths
        own = (paths.snapshot, paths.entities, paths.allowlist, paths.secrets, paths.baseline)
        self._own = {project.root / name for name in (*own, SETTINGS_FILE)}
        self._tests = (project.root / paths.tests).resolve()
        everything = _files_below(project.folder)
        self._sendable = {self._path(file) for file in everything if self._may_send(file)}
        self.loaded = set(self._loaded())
        # The integrations that name each file, as a shell command names its script.
        self.named_by: dict[str, set[str]] = defaultdict(set)
        for domain, path in self._named():
            self.named_by[path].add(domain)
        usual = {path for path in self._sendable if path.partition("/")[0] in BY_CONVENTION}
        chosen = {*self.loaded, *self.named_by, *usual, *self._included()}
        self.files = {
            path: read_file(project, project.folder / path)
            for path in sorted(chosen)
            if not self.is_excluded(path)
        }

    def is_as_read(self) -> bool:
        paths = ((self._project.folder / path, file) for path, file in self.files.items())
        return all(path.is_file() and path.read_bytes() == file.content for path, file in paths)

    def is_excluded(self, path: str) -> bool:
        return any(matches(path, pattern) for pattern in self._project.settings.deploy.exclude)

    def name_of(self, path: str) -> str:
        return self._project.sources.name(self._project.folder / path)

    def tagged(self, prefix: str) -> Iterator[tuple[str, int, str]]:
        """The file, line and argument of each use of a tag, such as `!secret`."""
        for path in sorted({*self.loaded, *self.named_by.keys()}):
            text = self._project.sources.texts.get(self.name_of(path), "")
            with suppress(yaml.YAMLError):
                for event in yaml.parse(text, yaml.CSafeLoader) if prefix in text else ():
                    if isinstance(event, yaml.ScalarEvent) and (event.tag or "").startswith(prefix):
                        yield (
                            path,
                            event.start_mark.line + 1 if event.start_mark else 1,
                            event.value,
                        )

    def included_folders(self) -> set[str]:
        """Those from which Home Assistant loads every YAML file, whoever put it there."""
        project = self._project
        folders = (
            project.loader.resolve((project.folder / path).parent, argument)
            for path, _, argument in self.tagged("!include_dir_")
        )
        return {self._path(folder) for folder in folders if folder.is_relative_to(project.folder)}

    def _path(self, file: Path) -> str:
        return file.relative_to(self._project.folder).as_posix()

    def _may_send(self, file: Path) -> bool:
        for path in (file, file.resolve()):
            is_test = path.is_relative_to(self._tests)
            if is_test and not self._project.folder.is_relative_to(self._tests):
                return False
            if path in self._own or is_protected(self._project.sources.name(path)):
                return False
        return file.is_relative_to(self._project.folder)

    def _loaded(self) -> Iterator[str]:
        project, paths = self._project, self._project.settings.paths
        globs = (*paths.lovelace, *paths.grafana)
        elsewhere = {path for pattern in globs for path in matching(project.root, pattern)}
        for name in project.sources.texts:
            file = Path(os.path.normpath(project.root / name))
            if file in elsewhere or file in self._own or file.name == ".HA_VERSION":
                continue
            if not self._may_send(file):
                raise CannotRun(
                    f"{name}: the configuration loads it, but tests, secrets and files outside "
                    "the configuration folder are never deployed; move it"
                )
            yield self._path(file)

    def _named(self) -> Iterator[tuple[str, str]]:
        project = self._project
        holders: list[tuple[str, Node]] = [("lovelace", top) for top in project.dashboards]
        holders += [("automation", top) for top in project.configuration.blueprints.values()]
        for domain, sections in project.configuration.by_domain.items():
            for section in sections:
                is_core = domain == "homeassistant"  # its packages are sections of their own
                holders.append((domain, section.body["customize"] if is_core else section.body))
        texts = {(d, n.text) for d, top in holders for n in top.walk() if n.text and not n.secret}
        for domain, text in texts:
            words = ("".join(groups) for groups in _WORD.findall(text))
            for path in {_as_path(word) for word in (text, *words) if "." in word or "/" in word}:
                if path in self._sendable:
                    yield domain, path
            if domain not in ("automation", "script") and _LIVE_PREFIX.match(text):
                below = f"{_as_path(text)}/"
                yield from ((domain, path) for path in self._sendable if path.startswith(below))

    def _included(self) -> Iterator[str]:
        for pattern in self._project.settings.deploy.include:
            found = [path for path in self._sendable if matches(path, pattern)]
            if not found:
                raise CannotRun(
                    f"{SETTINGS_FILE}: deploy.include: {pattern} matches no tracked file "
                    "that may be deployed"
                )
            yield from found


def _files_below(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Through links too, as when a custom integration is linked in from a submodule."""
    if (real := folder.resolve()) not in above:
        for path in folder.iterdir():
            if path.is_dir():
                yield from _files_below(path, (*above, real))
            elif path.is_file():
                yield path


def _as_path(word: str) -> str:
    if word.startswith("/local/"):
        word = "www/" + unquote(word.removeprefix("/local/").partition("?")[0])
    return posixpath.normpath(_LIVE_PREFIX.sub("", word))


def matches(path: str, pattern: str) -> bool:
    """A folder stands for all that is in it."""
    pattern = posixpath.normpath(pattern)
    patterns = {pattern, pattern.replace("**/", ""), f"{pattern}/*"}
    return path == pattern or any(fnmatchcase(path, each) for each in patterns)
