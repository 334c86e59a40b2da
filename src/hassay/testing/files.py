"""Reads *.test.yaml."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from hassay.base.wording import did_you_mean
from hassay.source.nodes import Location, Node
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget
from hassay.testing.model import BehaviourFile, BehaviourTest
from hassay.testing.shared import SetUp, set_up_above, set_up_in
from hassay.testing.written import PLACEHOLDER, Invalid, parsed, read_yaml, value_of, without


@dataclass(frozen=True)
class Case:
    """One test to run, or the reason that it cannot be."""

    name: str
    location: Location
    test: BehaviourTest | None = None
    step_lines: list[int] = field(default_factory=list)
    error: str | None = None
    set_up: SetUp = field(default_factory=SetUp)  # all that it shares with others


def refusal(root: Path, path: Path, why: str) -> Case:
    name = Sources(root).name(path)
    return Case(name, Location(name), error=f"{name}: {why}")


def read_cases(root: Path, path: Path, tests_folder: Path | None = None) -> list[Case]:
    name, budget = Sources(root).name(path), Budget()
    try:
        top = read_yaml(root, path, budget)
        _require_tests(top)
        set_up = set_up_above(root, tests_folder, path) if tests_folder else SetUp()
        set_up = set_up.under(set_up_in(without(top, "tests")))
    except Invalid as error:
        place = error.location if error.location.file == name else Location(name)
        return [Case(name, place, error=str(error))]
    for node in top["tests"].children():
        _spend_on_cases(node, budget)
    cases: dict[str, Case] = {}
    for case in (case for node in top["tests"].children() for case in _cases_of(node)):
        if first := cases.get(case.name):
            fault = f"{case.location}: the test at line {first.location.line} has this name too"
            case = Case(f"{case.name} (line {case.location.line})", case.location, error=fault)
        cases[case.name] = replace(case, set_up=set_up) if case.test and case.test.shared else case
    return list(cases.values())


def _require_tests(top: Node) -> None:
    advice = "the file must hold `tests:`, a list of one or more tests"
    for key, _ in top.items():
        if key not in (known := BehaviourFile.model_fields):
            hint = did_you_mean(str(key), known) if "tests" in top else advice
            hint = hint or "beside `tests:` go `at`, `given` and `setup`, which takes mocks"
            raise Invalid((top.key(key).location, f"unknown key {key}; {hint}"))
    if not top["tests"].children():
        raise Invalid((top.location, advice))
    if not top["tests"].is_list:
        raise Invalid((top["tests"].location, "`tests:` is a list; start each test with `- `"))


def _spend_on_cases(node: Node, budget: Budget) -> None:
    """Each row is a copy of the test, with a copy of its value wherever that is named."""
    if not (rows := node["cases"].children()):
        return
    body = without(node, "cases")
    parts = (part for one in body.walk() for part in (one, *(one.keys or {}).values()))
    uses = Counter(name for part in parts for name in PLACEHOLDER.findall(part.text))
    for row in rows:
        budget.reuse(row.location, body)
        for name, value in row.items():
            for _ in range(uses[name]):
                budget.reuse(row.location, value)


def _cases_of(node: Node) -> Iterator[Case]:
    name = str(value_of(node["name"]) or f"the test at line {node.location.line}")
    rows = node["cases"]
    if not rows:
        yield _case(name, node, node)
        return
    if not rows.is_list or not rows.value or not all(row.is_mapping for row in rows.value):
        error = f"{rows.location}: `cases:` is a list of one or more mappings"
        yield Case(name, node.location, error=error)
        return
    body = without(node, "cases")
    for row in rows.value:
        label = ", ".join(f"{key}={value_of(value)}" for key, value in row.items())
        title = f"{name} [{value_of(row['name']) if 'name' in row else label}]"
        try:
            used: set[str] = set()
            filled = _fill(body, row, used)
            for key, _ in row.items():
                if key not in used and key != "name":
                    raise Invalid((row.key(key).location, f"nothing in the test uses <{key}>"))
            is_named = PLACEHOLDER.search(name) and "name" not in row
            yield _case(str(value_of(filled["name"])) if is_named else title, filled, row)
        except Invalid as error:
            yield Case(title, row.location, error=str(error))


def _case(name: str, node: Node, place: Node) -> Case:
    try:
        test = parsed(BehaviourTest, node)
    except Invalid as error:
        return Case(name, place.location, error=str(error))
    return Case(
        name, place.location, test, [step.location.line for step in node["steps"].children()]
    )


def _fill(node: Node, row: Node, used: set[str]) -> Node:
    """`<name>` alone takes the row's value whatever its type; inside text, it is written in."""
    if node.is_mapping:
        keys = [(_fill(node.key(key), row, used), value) for key, value in node.items()]
        filled = node.holding({str(key.value): _fill(value, row, used) for key, value in keys})
        filled.keys = {str(key.value): key for key, _ in keys}
        return filled
    if node.is_list:
        return node.holding([_fill(child, row, used) for child in node.value])
    used.update(name for name in PLACEHOLDER.findall(node.text) if name in row)
    if whole := PLACEHOLDER.fullmatch(node.text):
        if whole[1] not in row:
            hint = did_you_mean(whole[1], map(str, row.value)) or "add it to every case"
            raise Invalid((row.location, f"this case gives no value for {whole[0]}; {hint}"))
        return row[whole[1]]
    if not node.text:
        return node
    return node.holding(
        PLACEHOLDER.sub(lambda m: str(value_of(row[m[1]])) if m[1] in row else m[0], node.text)
    )
