"""Finds test files, and those that hold tests under a name that would never be run."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.files import MAX_FILE_BYTES

YAML_SUFFIXES = (".test.yaml", ".test.yml")
SHARED_NAMES = ("shared.yaml", "shared.yml")
_PYTHON_NAME = re.compile(r"test_.*\.py|.*_test\.py")
_TOOLS_FOLDERS = frozenset({".git", "node_modules", "__pycache__", "site-packages"})

# What editors, merges and file systems leave behind, and what a user has put aside on purpose.
_SET_ASIDE = re.compile(
    r"(?i)\.[#_].*|#.*#|.*~|.*\.sync-conflict-.*"
    r"|.*[._-](bak|backup|old|orig|rej|save|sw[a-p]|te?mp|disabled?|off|skip|example|sample|dist)"
    r"([._-]?\d+)*"
)
_TEXT = r"(\.te?xt)?[ .]*"  # what Notepad adds, and what a file manager hides
_YAML_ENDING = re.compile(rf"(?i).*[._]y[aml]{{1,4}}{_TEXT}")
_PYTHON_ENDING = re.compile(rf"(?i).*\.py[3w]?{_TEXT}")
_MEANT_AS_YAML = re.compile(rf"(?i).*\.tests?\.ya?ml{_TEXT}")
_SAYS_TEST = re.compile(r"(?i)test|.*[\W_](tests?|spec)(\b|_)")
_NOT_TESTS = re.compile(r"(?i).*\.(md|rst|html?|xml|log|diff|patch|j2|jinja2?|pyc|pyi|ambr|snap)")


def _key(names: str) -> re.Pattern[str]:
    return re.compile(rf"""(?im)(^|[{{,])[ \t-]*["']?({names})["']?[ \t]*:""")


_TESTS_KEY, _STEPS_KEY, _EXPECT_KEY = _key("tests?"), _key("steps"), _key(r"expect\w*")
_MEANT_AS_SHARED = re.compile(rf"(?i)[._]?share\w?\.ya?ml{_TEXT}")
_SHARED_KEY = _key("at|given|setup")
_TEST_FUNCTION = re.compile(r"(?m)^[ \t]*(?:async )?def test\w*\(([^)]*)")


@dataclass
class TestFiles:
    __test__ = False

    yaml: list[Path] = field(default_factory=list)
    python: list[Path] = field(default_factory=list)
    refused: dict[Path, str] = field(default_factory=dict)  # with the reason


def find_tests(folder: Path) -> TestFiles:
    found = TestFiles()
    for path in walk(folder):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts[:-1])
        if is_yaml_test(path):
            found.yaml.append(path)
        elif _is_python_test(path):
            found.python.append(path)
        elif not is_hidden and (why := why_never_run(path, folder)):
            found.refused[path] = why
    return found


def walk(top: Path) -> Iterator[Path]:
    """Every file, and every broken link. Links are followed, and each folder is entered once."""

    def refuse(error: OSError) -> None:
        raise CannotRun(f"{error.filename}: cannot look for tests here: {error.strerror}")

    if not top.is_dir():
        if top.is_symlink():
            raise CannotRun(f"{top}: this link leads to no folder")
        return
    real_top = top.resolve()
    seen = set(real_top.parents)
    for parent, folders, names in os.walk(top, onerror=refuse, followlinks=True):
        here = Path(parent)
        real = here.resolve()
        # A folder of the tests' own is entered under its own name, not a link's.
        is_alias = here != top and here.is_symlink() and real.is_relative_to(real_top)
        if real in seen or is_alias or "pyvenv.cfg" in names:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(set(folders) - _TOOLS_FOLDERS)
        yield from (here / name for name in sorted(names))


def is_yaml_test(path: Path) -> bool:
    return path.name.endswith(YAML_SUFFIXES) and _is_in_use(path)


def _is_python_test(path: Path) -> bool:
    return bool(_PYTHON_NAME.fullmatch(path.name)) and _is_in_use(path)


def _is_in_use(path: Path) -> bool:
    return not _SET_ASIDE.fullmatch(path.name) and path.exists()


def why_never_run(path: Path, folder: Path) -> str | None:
    """For a file below `folder` that is not collected: what to mend, if it seems to hold tests."""
    name = path.name
    if _SET_ASIDE.fullmatch(name) or _NOT_TESTS.fullmatch(name) or name == "conftest.py":
        return None
    says_test = bool(_SAYS_TEST.match(name))
    if path.is_symlink() and not path.exists():
        may_be_tests = says_test or not path.suffix  # a folder, going by its name
        return f"this link leads nowhere ({path.readlink()})" if may_be_tests else None
    if not (says_test or _YAML_ENDING.fullmatch(name) or _PYTHON_ENDING.fullmatch(name)):
        return None
    text = _text_of(path)
    if _MEANT_AS_SHARED.fullmatch(name) and name not in SHARED_NAMES and _SHARED_KEY.search(text):
        return "this file holds what tests share, so its name must be shared.yaml"
    if _PYTHON_ENDING.fullmatch(name) or _TEST_FUNCTION.search(text):
        arguments = _TEST_FUNCTION.findall(text)
        holds_tests = any(says_test or re.search(r"\bhome\b", each) for each in arguments)
        if holds_tests and not _is_imported(path, folder):
            return "this file holds tests, so its name must be like test_lights.py"
    elif _MEANT_AS_YAML.fullmatch(name) or _holds_yaml_tests(text, says_test):
        return "this file holds tests, so its name must end in .test.yaml, in lower case"
    return None


def has_misnamed_tests(module: Path, folder: Path) -> bool:
    """For a test module from which nothing was collected."""
    takes_home = re.search(r"(?m)^[ \t]*(async )?def [^_]\w*\([^)]*\bhome\b", _text_of(module))
    return bool(takes_home) and not _is_imported(module, folder)


def _holds_yaml_tests(text: str, says_test: bool) -> bool:
    """Data has `tests:` too, and a workflow has `steps:`, so it takes two signs."""
    if re.search(r"(?m)^jobs:", text):
        return False
    is_listed = bool(re.search(r"(?m)^tests:\s*(#.*\s*)*[-\[]\s*\{?\s*name:", text))
    has_steps, has_expectation = _STEPS_KEY.search(text), _EXPECT_KEY.search(text)
    if has_steps and _TESTS_KEY.search(text):
        return True
    return says_test and (is_listed or bool(has_steps and has_expectation))


def _is_imported(path: Path, folder: Path) -> bool:
    """Tests that another module takes in are run there."""
    if path.suffix != ".py" or not path.stem.isidentifier():
        return False
    statement = re.compile(rf"(?m)^[ \t]*(from[\w. ]*[. ]{path.stem} import|import {path.stem}\b)")
    others = (other for other in walk(folder) if other.suffix == ".py" and other != path)
    return any(statement.search(_text_of(other)) for other in others)


def _text_of(path: Path) -> str:
    """Enough to judge by. Without its zero bytes, UTF-16 shows its keys too."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return ""
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
