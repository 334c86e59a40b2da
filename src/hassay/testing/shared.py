"""What tests share: from each `shared.yaml` above them, and from the head of their own file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from hassay.source.nodes import Location, Node
from hassay.source.yaml_file import Budget
from hassay.testing.discovery import SHARED_NAMES
from hassay.testing.model import Shared, Step, WrittenState
from hassay.testing.written import PLACEHOLDER, Invalid, parsed, read_yaml


@dataclass(frozen=True)
class SetUp:
    at: str | None = None
    given: dict[str, WrittenState] = field(default_factory=dict)
    steps: tuple[tuple[Step, Location | None], ...] = ()
    given_at: dict[str, Location] = field(default_factory=dict)

    def under(self, nearer: Self) -> "SetUp":
        given = {name: state for name, state in self.given.items() if name not in nearer.given}
        for name, state in nearer.given.items():
            given[name] = _over(self.given[name], state) if name in self.given else state
        places = {name: at for name, at in self.given_at.items() if name not in nearer.given}
        steps = self.steps + nearer.steps
        return SetUp(nearer.at or self.at, given, steps, places | nearer.given_at)


def _over(farther: WrittenState, nearer: WrittenState) -> WrittenState:
    state = farther.state if nearer.state is None else nearer.state
    return WrittenState(state=state, attributes=farther.attributes | nearer.attributes)


def shared_files(tests: Path, test_file: Path) -> list[Path]:
    """The farthest first."""
    folders, top = test_file.parents, tests.resolve()
    depth = next((n for n, folder in enumerate(folders, 1) if folder.resolve() == top), 0)
    paths = (folder / name for folder in reversed(folders[:depth]) for name in SHARED_NAMES)
    return [path for path in paths if path.is_file() or path.is_symlink()]


def set_up_above(root: Path, tests: Path, test_file: Path) -> SetUp:
    found = SetUp()
    for path in shared_files(tests, test_file):
        found = found.under(set_up_in(read_yaml(root, path, Budget())))
    return found


def set_up_in(node: Node) -> SetUp:
    if not node.value:
        return SetUp()
    for inner in node.walk():
        if PLACEHOLDER.fullmatch(inner.text):
            raise Invalid((inner.location, f"{inner.text} is filled in only within a test"))
    shared, given = parsed(Shared, node), node["given"]
    places = {str(name).strip().lower(): given.key(name).location for name, _ in given.items()}
    lines = (step.location for step in node["setup"].children())
    return SetUp(shared.at, shared.given, tuple(zip(shared.setup, lines, strict=True)), places)
