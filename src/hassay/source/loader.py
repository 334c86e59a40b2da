"""Home Assistant's YAML tags: includes, secrets and blueprint inputs."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from hassay.base.wording import did_you_mean, nearest, slip_of
from hassay.source.git_ignore import GIT_IGNORES_IT, ignoring_pattern
from hassay.source.nodes import Kind, Location, Node
from hassay.source.problems import Problem, Skip
from hassay.source.secrets import SECRETS_FILE, Secrets
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget, add_entry, parse_yaml

# Where the configuration folder is on a live host, as absolute includes spell it.
_LIVE_FOLDERS = ("/config/", "/homeassistant/")
_LOVELACE_GEN = "# lovelace_gen"
_FOLDER_TAGS = {
    "!include_dir_list": None,
    "!include_dir_named": None,
    "!include_dir_merge_list": list,
    "!include_dir_merge_named": dict,
}


class Loader:
    def __init__(self, sources: Sources, folder: Path, secrets: Secrets) -> None:
        self._sources = sources
        self._folder = folder
        self._secrets = secrets
        self._budget = Budget()
        self._loaded: dict[Path, Node] = {}
        self._loading: list[Path] = []
        self._listings: dict[Path, list[str]] = {}
        self._ignoring: dict[str, str | None] = {}

    def load(self, path: Path) -> Node:
        """A file with everything that it includes. Faults are reported and become broken nodes."""
        name = self._sources.name(path)
        if path in self._loaded:
            return self._budget.reuse(Location(name), self._loaded[path])
        text = self._sources.read(path)
        if text is None:
            return Node(None, Location(name), kind=Kind.BROKEN)
        if text[: len(_LOVELACE_GEN)].lower() == _LOVELACE_GEN:
            skip = Skip(name, "lovelace_gen turns it into YAML on the live host")
            return self._sources.withhold("yaml-syntax", Location(name), skip)
        self._loading.append(path)
        self._budget.depth += 1
        node = parse_yaml(self._sources, name, text, self._budget, partial(self._tag, path))
        self._budget.depth -= 1
        self._loaded[self._loading.pop()] = node
        return node

    def blueprint(self, domain: str, written: Node) -> Node | None:
        """Nothing, where it is missing or is one of Home Assistant's own."""
        path = self.resolve(self._folder / "blueprints", f"{domain}/{written.text}")
        if self.is_file(path):
            return self.load(path)
        is_own = not written.text or written.text.startswith("homeassistant/")
        return None if is_own else self.withheld(path, written)

    def withheld(self, path: Path, at: Node, is_folder: bool = False) -> Node | None:
        """What stands for a missing file that git ignores, which the live host is taken to have."""
        if not self.is_kept_out_of_git(path, is_folder):
            return None
        skip = Skip(self._sources.name(path), GIT_IGNORES_IT)
        return self._sources.withhold("missing-include", at.location, skip)

    def is_kept_out_of_git(self, path: Path, is_folder: bool = False) -> bool:
        """A pattern such as `*` covers slips of the hand too, and those are not on purpose."""
        name = self._sources.name(path) + "/" * is_folder
        if name not in self._ignoring:
            self._ignoring[name] = ignoring_pattern(self._sources.root, name)
        pattern = self._ignoring[name]
        return pattern is not None and (
            path.name in pattern.split("/") or not slip_of(path.name, self._listing(path.parent))
        )

    def resolve(self, folder: Path, written: str) -> Path:
        for live in _LIVE_FOLDERS:
            if written.startswith(live):
                folder, written = self._folder, written.removeprefix(live)
        return Path(os.path.normpath(folder / written))

    def exists(self, path: Path) -> bool:
        """Letter case counts, as it does on the live host, whatever this file system does."""
        while path != self._folder and path.is_relative_to(self._folder):
            if path.name not in self._listing(path.parent):
                return False
            path = path.parent
        return os.path.exists(path)  # noqa: PTH110 - false, not an error, for an unusable name

    def is_file(self, path: Path) -> bool:
        return self.exists(path) and path.is_file()

    def suggest(self, path: Path) -> str | None:
        return did_you_mean(path.name, self._listing(path.parent))

    def _listing(self, folder: Path) -> list[str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = [entry.name for entry in folder.iterdir()]
            except (OSError, ValueError):
                self._listings[folder] = []
        return self._listings[folder]

    def _tag(self, file: Path, tag: str, argument: Node) -> Node | None:
        if tag not in ("!include", "!secret", "!env_var", "!input", *_FOLDER_TAGS):
            return None
        if tag == "!include" and argument.is_list and argument.value:
            argument = argument.value[0]  # lovelace_gen's `!include [file, variables]`
        if not argument.text.strip():
            message = f"invalid YAML: {tag} needs a name after it"
            return self._sources.broken("yaml-syntax", argument.location, message, "add the name")
        if tag == "!input":
            return Node(argument.text, argument.location, kind=Kind.INPUT)
        if tag == "!secret":
            return self._secrets.get(file, argument)
        if tag == "!env_var":
            return self._secrets.environment_variable(argument)
        path = self.resolve(file.parent, argument.text)
        if tag != "!include":
            return self._include_folder(tag, path, argument)
        if not self.is_file(path):
            if withheld := self.withheld(path, argument):
                return withheld
            hint = self.suggest(path) or "add the file, or correct the path"
            message = f"{argument.text} does not exist"
            return self._sources.broken("missing-include", argument.location, message, hint)
        node = self._include(path, argument)
        return _empty_mapping(argument) if _is_empty(node) else node

    def _include(self, path: Path, argument: Node) -> Node:
        if path in self._loading:
            chain = [*self._loading[self._loading.index(path) :], path]
            message = "include loop: " + " includes ".join(map(self._sources.name, chain))
            hint = "remove one of these includes"
            return self._sources.broken("include-loop", argument.location, message, hint)
        return self.load(path)

    def _include_folder(self, tag: str, folder: Path, argument: Node) -> Node:
        if not (self.exists(folder) and folder.is_dir()):
            if folder.name != "themes" and (withheld := self.withheld(folder, argument, True)):
                return withheld
            if self._is_misspelt(folder, argument):
                return Node(None, argument.location, kind=Kind.BROKEN)
            files = []
        else:
            files = [(path, self._include(path, argument)) for path in self._yaml_files(folder)]
        shape = _FOLDER_TAGS[tag]
        result = Node([], argument.location) if tag.endswith("list") else _empty_mapping(argument)
        for path, node in files:
            if tag == "!include_dir_named":
                key = Node(path.stem, Location(self._sources.name(path)))
                add_entry(
                    self._sources, result, key, _empty_mapping(key) if _is_empty(node) else node
                )
            elif _is_empty(node):
                continue
            elif shape and not isinstance(node.value, shape):
                self._left_out(tag, path, node, result)
            elif shape is dict:
                for name, value in node.items():
                    add_entry(self._sources, result, node.key(name), value)
            else:
                result.value.extend(node.value if shape else [node])
        return result

    def _left_out(self, tag: str, path: Path, node: Node, result: Node) -> None:
        if node.kind is not Kind.BROKEN:
            if not node.value:
                return
            wanted = "a list, each item starting with `- `" if result.is_list else "a mapping"
            message = f"{tag} silently leaves this file out, because it has the wrong shape"
            self._sources.report("ignored-file", Problem(node, message, f"write it as {wanted}"))
        # Keep a mark in the tree, so that rules know that definitions may be missing here.
        mark = Node(None, Location(self._sources.name(path)), kind=Kind.BROKEN)
        if result.is_list:
            result.value.append(mark)
        else:
            result.value[mark.location.file] = mark

    def _is_misspelt(self, folder: Path, argument: Node) -> bool:
        """Reports a missing folder, which Home Assistant takes for an empty one."""
        beside = [name for name in self._listing(folder.parent) if (folder.parent / name).is_dir()]
        meant = nearest(folder.name, beside, cutoff=0.85)
        # The stock configuration includes `themes`, and most repositories leave it out.
        if meant or folder.name != "themes":
            problem = Problem(
                argument,
                f"the folder {argument.text} does not exist, so nothing is included",
                f"did you mean {meant}?" if meant else "add the folder, or correct the path",
                severity=None if meant else "warning",
            )
            self._sources.report("missing-include", problem)
        return meant is not None

    def _yaml_files(self, folder: Path) -> Iterator[Path]:
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(names):
                path = Path(parent, name)
                if name.startswith(".") or name == SECRETS_FILE:
                    continue
                if name.endswith(".yaml"):
                    yield path
                elif path.suffix.lower() in (".yml", ".yaml"):
                    problem = Problem(
                        Location(self._sources.name(path)),
                        f"{name} is left out: a folder include reads only names ending in .yaml",
                        f"rename it to {path.stem}.yaml",
                        severity="warning",
                    )
                    self._sources.report("ignored-file", problem)


def _is_empty(node: Node) -> bool:
    return node.value is None and node.kind is Kind.WRITTEN


def _empty_mapping(at: Node) -> Node:
    return Node({}, at.location, keys={})
