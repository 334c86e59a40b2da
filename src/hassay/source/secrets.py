"""Values for `!secret` and `!env_var`: dummy ones, real ones, or made-up ones."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from hassay.base.files import pasted_character, read_text
from hassay.base.wording import did_you_mean
from hassay.source.nodes import Kind, Location, Node
from hassay.source.problems import Problem, Skip
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget, TagHandler, parse_yaml

SECRETS_FILE = "secrets.yaml"
_SHAPE = 'write each line as name: "value"'


class Secrets:
    def __init__(
        self,
        sources: Sources,
        folder: Path,
        dummies: Path,
        on_read: Callable[[Node], None] = lambda secrets: None,
    ) -> None:
        """`on_read` is told what must stay out of output: each value in use, and each real file."""
        self._on_read = on_read
        self._sources = sources
        self._folder = folder
        self._dummies = dummies
        self._files: dict[Path, Node] = {}
        self._included: dict[Path, Node] = {}
        self._budget = Budget()  # for the files, and for each use of a value from them

    def get(self, requester: Path, argument: Node) -> Node:
        """Dummy values come first, so that a local run gives what CI gives."""
        name = argument.text
        real = [path for path in self._real_files(requester) if path.is_file()]
        groups = [group for group in ([self._dummies], real) if group and group[0].is_file()]
        holders = [[path for path in group if name in self._file(path)] for group in groups]
        lacking = [group[-1] for group, found in zip(groups, holders, strict=True) if not found]
        for path in lacking:
            self._report_missing(argument, path, only_in_ci=any(holders) and path == self._dummies)
        for found in filter(None, holders):
            value = self._budget.reuse(argument.location, self._file(found[0])[name])
            return self._use(_relocated(value, argument))
        return _made_up(argument, name)

    def environment_variable(self, argument: Node) -> Node:
        name, *default = argument.text.split()
        if name in os.environ:
            return self._use(Node(os.environ[name], argument.location, secret=name))
        if default:
            return argument.holding(" ".join(default))
        skip = Skip(f"!env_var {name}", "it is not set here, so a value was made up")
        self._sources.report("missing-secret", skip)
        return _made_up(argument, name)

    def _use(self, node: Node) -> Node:
        self._on_read(node)
        return node

    def _real_files(self, requester: Path) -> Iterator[Path]:
        for folder in requester.parents:
            if folder.is_relative_to(self._folder):
                yield folder / SECRETS_FILE

    def _report_missing(self, argument: Node, path: Path, only_in_ci: bool) -> None:
        file, name = self._file(path), self._sources.name(path)
        if file.kind is Kind.BROKEN:
            return
        known = [str(key) for key, _ in file.items()]
        problem = Problem(
            argument,
            f"the secret {argument.text} is not in {name}",
            did_you_mean(argument.text, known) or f"add {argument.text} to {name}",
            severity="warning" if only_in_ci else None,
            cause=argument.text,
        )
        self._sources.report("missing-secret", problem)

    def _file(self, path: Path) -> Node:
        if path not in self._files:
            name = self._sources.name(path)
            text = read_text(path, name) if path.is_file() else ""
            # A parser's message can quote the file, so only the place of a fault is passed on.
            private = Sources(self._sources.root)
            node = parse_yaml(private, name, text, self._budget, self._nested_tag(path, private))
            for rule, problems in private.problems.items():
                for problem in problems:
                    self._pass_on(rule, problem, text)
            if not node.is_mapping and node.value is not None:
                message = "a secrets file must be a mapping"
                hint = _hint(text, node.location)
                node = self._sources.broken("yaml-syntax", node.location, message, hint)
            self._files[path] = node
            if path != self._dummies:
                self._on_read(node)
        return self._files[path]

    def _nested_tag(self, path: Path, private: Sources) -> TagHandler:
        def handle(tag: str, argument: Node) -> Node | None:
            if tag == "!env_var" and argument.text.strip():
                return self.environment_variable(argument)
            if tag != "!include":
                return None
            included = Path(os.path.normpath(path.parent / argument.text))
            if included == path or not included.is_file():
                return None
            if included in self._included:
                return self._budget.reuse(argument.location, self._included[included])
            name = private.name(included)
            text = read_text(included, name)
            node = parse_yaml(private, name, text, self._budget, lambda *_: None)
            return self._included.setdefault(included, node)

        return handle

    def _pass_on(self, rule: str, problem: Problem | Skip, text: str) -> None:
        if rule == "yaml-syntax" and isinstance(problem, Problem):
            hint = _hint(text, problem.location)
            problem = Problem(problem.at, "invalid YAML in a secrets file", hint)
        self._sources.report(rule, problem)


def _hint(text: str, fault: Location) -> str:
    """The parser may notice a fault a line late."""
    lines = text.split("\n")[max(0, fault.line - 2) : fault.line]
    return pasted_character("".join(lines)) or _SHAPE


def _made_up(argument: Node, name: str) -> Node:
    return Node(name, argument.location, kind=Kind.MADE_UP, secret=name)


def _relocated(value: Node, argument: Node) -> Node:
    """The secret's value, located where it is used rather than in the secrets file."""
    node = Node(value.value, argument.location, kind=value.kind, secret=argument.text)
    if value.is_mapping:
        node.value = {key: _relocated(child, argument) for key, child in value.items()}
    elif value.is_list:
        node.value = [_relocated(child, argument) for child in value.value]
    return node
