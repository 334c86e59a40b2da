"""The files that a run has read, and the problems met while loading them."""

import os
import re
from collections import defaultdict
from pathlib import Path

from hassay.base.files import NotText, read_text
from hassay.source.nodes import Kind, Location, Node
from hassay.source.problems import Problem, Skip

MAX_VALUES = 2_000_000

_TESTED = re.compile(r"\{%-?\s*(?:el)?if\b.*?(?:%\}|$)|\bin\s*[\[(].*?[\])]")


class Sources:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.texts: dict[str, str] = {}
        self.problems: dict[str, list[Problem | Skip]] = defaultdict(list)
        # Where a broken node stands for a file that only the live host can read, which is no fault.
        self.withheld: dict[Location, Skip] = {}
        # Texts that findings quote, which are no files of the configuration: the UI's, or unused.
        self.shown: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}

    def name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def read(self, path: Path) -> str | None:
        """The file's text, or None once it has been reported as not being text."""
        name = self.name(path)
        if name not in self.texts:
            try:
                self.texts[name] = read_text(path, name)
            except NotText as error:
                problem = Problem(
                    Location(name, error.line), "this is not UTF-8 text", "save the file as UTF-8"
                )
                self.report("file-encoding", problem)
                return None
        return self.texts[name]

    def optional(self, name: str) -> str:
        """The text of one of hassay's own files, which need not exist."""
        path = self.root / name
        if path.exists():
            self.texts[name] = read_text(path, name)
        return self.texts.get(name, "")

    def report(self, rule: str, problem: Problem | Skip) -> None:
        self.problems[rule].append(problem)

    def broken(self, rule: str, location: Location, message: str, hint: str | None) -> Node:
        """Reports a value that cannot be loaded, and gives a node to stand in its place."""
        self.report(rule, Problem(location, message, hint))
        return Node(None, location, kind=Kind.BROKEN)

    def withhold(self, rule: str, location: Location, skip: Skip) -> Node:
        """Reports a file that cannot be read here, and gives a node to stand in its place."""
        self.report(rule, skip)
        self.withheld[location] = skip
        return Node(None, location, kind=Kind.BROKEN)

    def line(self, file: str, number: int) -> str:
        if file not in self._lines:
            self._lines[file] = self.texts.get(file, self.shown.get(file, "")).split("\n")
        lines = self._lines[file]
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def find(self, node: Node, word: str, is_output: bool = False) -> Location:
        """Where a word stands within a longer scalar, such as an id in a template."""
        file, first, column = node.location
        pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE)
        for number in range(first, max(first, node.last_line) + 1):
            start = column - 1 if number == first else 0
            line = self.line(file, number)
            line = _TESTED.sub(lambda test: " " * len(test[0]), line) if is_output else line
            if match := pattern.search(line, start):
                return Location(file, number, match.start() + 1)
        return self.find(node, word) if is_output else node.location
