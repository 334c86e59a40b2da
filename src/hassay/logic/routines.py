"""The automations, scripts and other holders of steps in a configuration."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from hassay.ha.domains import LOGIC, PLATFORMS, domain_of
from hassay.logic.conditions import read_conditions
from hassay.logic.flow import THIS, VariableFlow, given_by
from hassay.logic.parts import Branch, Part
from hassay.logic.scopes import ANYTHING, Scope, Variable
from hassay.logic.steps import Call, is_step, read_branch
from hassay.logic.switches import Switches
from hassay.logic.triggers import BY_HAND, Trigger, read_triggers
from hassay.source.configuration import Configuration
from hassay.source.nodes import Kind, Node

_NOT_ACTION_LISTS = frozenset(("attributes", "variables", "trigger_variables", "use_blueprint"))
_P = TypeVar("_P", bound=Part)


@dataclass(eq=False)
class Routine:
    """An automation, a script, or any other entry that holds actions, such as a template."""

    domain: str
    key: str | None  # an automation's id, or a script's key
    source: Node  # as written
    body: Node  # with its blueprint expanded
    heading: Node  # what a finding about the whole routine points at
    all_triggers: list[Trigger]  # disabled ones too
    main: Branch  # its own conditions and steps
    # The steps of each entity that it defines, by the entity's entry: `turn_on`, `press`...
    embedded: list[tuple[Node, Branch]] = field(default_factory=list)
    id: str = ""  # unique in the home, and the same after an edit to it or to any other
    scope: Scope = field(default_factory=Scope)  # after its steps: what its entities see
    is_helper: bool = False  # a template helper made in the UI, with a body as YAML would have it

    @property
    def name(self) -> str:
        if self.is_helper:
            return f"the helper {self.heading.text}"
        return (
            self.body["alias"].text or self.key or f"the {self.domain} at {self.heading.location}"
        )

    @property
    def parts(self) -> list[Part]:
        """Its outermost parts, disabled ones too."""
        embedded = (step for _, branch in self.embedded for step in branch.steps)
        return [*self.all_triggers, *self.main.parts, *embedded]

    @property
    def triggers(self) -> list[Trigger]:
        return [trigger for trigger in self.all_triggers if trigger.is_live]

    @property
    def mode(self) -> str:
        return self.body["mode"].text.lower() or "single"

    @property
    def fields(self) -> dict[str, Node]:
        """What a script says that its callers may pass."""
        return {str(name): spec for name, spec in self.body["fields"].items()}

    def lacks(self, key: str) -> bool:
        value = self.body[key]
        is_blank = value.value is None or not str(value.value).strip()
        return self.body.is_mapping and is_blank and value.kind is not Kind.BROKEN

    def walk(self) -> Iterator[Part]:
        return iter(self._live_parts)

    @cached_property
    def _live_parts(self) -> list[Part]:
        return [inner for part in self.parts for inner in part.walk()]

    def every_part(self) -> list[Part]:
        """Also those that never run, which Home Assistant still validates."""
        parts = self.parts
        for part in parts:
            parts += part.children
        return parts

    def find(self, kind: type[_P]) -> list[_P]:
        """Its parts of one class, at any depth, but for those that are disabled or switched off."""
        return [part for part in self.walk() if isinstance(part, kind)]

    def scope_of(self, entry: Node) -> Scope:
        """The variables that the templates of one of its entities see."""
        return self.scope.setting("this", THIS).assigning(entry["variables"])


def find_routines(configuration: Configuration) -> list[Routine]:
    routines = []
    for entry in configuration.listed("automation"):
        body = configuration.expanded("automation", entry)
        key = None if body["id"].value is None else str(body["id"].value)
        routines.append(_read("automation", key, entry, body, entry))
    for name, entry in configuration.named("script"):
        body = configuration.expanded("script", entry)
        routines.append(_read("script", str(name.value), entry, body, name))
    for entry in configuration.listed("template"):
        routines.append(
            _read("template", None, entry, configuration.expanded("template", entry), entry)
        )
    for entry in configuration.helper_entries:
        options = entry["options"]
        if "template_type" in options and not entry["disabled_by"].value:
            body = entry.holding({options["template_type"].text: options})
            routines.append(_read("template", None, entry, body, entry["title"]))
            routines[-1].is_helper = True
    for domain in ("intent_script", *sorted(PLATFORMS - {"scene", "notify"})):
        for entry in configuration.listed(domain):
            is_logic = domain == "intent_script" or entry["platform"].text in LOGIC
            if is_logic and (embedded := _embedded(entry)):
                main = Branch("main", entry[None], "action", [])
                routines.append(Routine(domain, None, entry, entry, entry, [], main, embedded))
    passed = _passed_to_scripts(routines)
    taken: Counter[str] = Counter()
    for routine in routines:
        taken[own := f"{routine.domain}:{_identity(routine)}"] += 1
        routine.id = own if taken[own] == 1 else f"{own}#{taken[own]}"
        _follow(
            routine,
            passed[routine.key or ""],
            configuration.inputs(routine.domain, routine.source).values(),
        )
    return routines


def blueprint_routine(name: str, blueprint: Node) -> Routine:
    """A blueprint by itself, with every input open. `name` is its path below `blueprints`."""
    routine = _read(name.partition("/")[0], None, blueprint, blueprint, blueprint)
    routine.id = f"blueprint:{name}"
    _follow(routine, (), ())
    return routine


def _read(domain: str, key: str | None, source: Node, body: Node, heading: Node) -> Routine:
    if domain == "script":
        return Routine(
            domain,
            key,
            source,
            body,
            heading,
            [],
            read_branch("main", body["sequence"], "sequence"),
        )
    triggers = read_triggers(body.first("triggers", "trigger"), "trigger")
    conditions = read_conditions(body.first("conditions", "condition"), "condition")
    main = read_branch("main", body.first("actions", "action"), "action", conditions)
    main.may_wait = body["mode"].text.lower() == "queued"
    entities = (value for key, value in body.items() if domain == "template" and key in PLATFORMS)
    embedded = [found for value in entities for found in _embedded(value)]
    return Routine(domain, key, source, body, heading, triggers, main, embedded)


def _embedded(node: Node) -> list[tuple[Node, Branch]]:
    """Action lists under keys that differ for every platform: `turn_on`, `press`, `set_value`."""
    found = []
    for entry in node.as_list():
        for key, value in entry.items():
            if key in _NOT_ACTION_LISTS:
                continue
            if any(map(is_step, value.as_list())):
                found.append((entry, read_branch("main", value, str(key))))
            else:
                found += _embedded(value)
    return found


def _identity(routine: Routine) -> str:
    """The surest thing that it has: its id, its name, or failing those, what starts it."""
    body = routine.body
    if own := routine.key or body["unique_id"].value or routine.source["entry_id"].value:
        return str(own)
    if alias := body["alias"].text:
        return f"alias:{alias}"
    entries = [e for key, value in body.items() if key in PLATFORMS for e in value.as_list()]
    entries = [body, *entries, *(entry for entry, _ in routine.embedded)]
    for key in ("unique_id", "name", "friendly_name"):
        if known := next((e[key] for e in entries if e[key].value and not e[key].secret), None):
            return f"{key}:{known.value}"
    start = body.first("triggers", "trigger") or body
    written = [node.secret or repr(node.value) for node in start.walk() if not node.children()]
    return hashlib.sha256(repr(written).encode()).hexdigest()[:12]


def _passed_to_scripts(routines: list[Routine]) -> dict[str, set[str]]:
    """By the script's key. `*` stands for names that only a run can tell."""
    passed: dict[str, set[str]] = defaultdict(set)
    for call in (call for routine in routines for call in routine.find(Call)):
        for script in call.scripts:
            names = ["*"] if call.passed.is_template else [str(n) for n, _ in call.passed.items()]
            passed[script.removeprefix(f"{domain_of(script)}.")].update(names)
    return passed


def _follow(routine: Routine, passed: Collection[str], inputs: Collection[Node]) -> None:
    """Gives each part its scope, and then marks what the inputs of a blueprint switch off."""
    body, switches = routine.body, Switches(inputs, routine.all_triggers)
    outer = Scope({"this": (THIS,)}, is_open=routine.domain not in ("automation", "template"))
    outer = outer.assigning(body["trigger_variables"])
    # Variables that are made from one another in a very long chain are left as they are.
    with suppress(RecursionError):
        for trigger in routine.all_triggers:
            trigger.scope = replace(outer, is_open=True)  # each kind adds its own, as `value`
            switches.enabled(trigger)
    scope = _at_the_start(routine, outer, passed)
    routine.scope = scope.joined(VariableFlow(routine.triggers).branch(routine.main, scope))
    for entry, branch in routine.embedded:
        VariableFlow([]).branch(branch, replace(routine.scope_of(entry), is_open=True))
    with suppress(RecursionError):
        for branch in (routine.main, *(branch for _, branch in routine.embedded)) if inputs else ():
            switches.branch(branch)
    vars(routine).pop("_live_parts", None)  # they may be fewer now


def _at_the_start(routine: Routine, scope: Scope, passed: Collection[str]) -> Scope:
    triggers, body = routine.triggers, routine.body
    if written := body.first("triggers", "trigger"):
        is_known = all(
            n.kind is Kind.WRITTEN for item in written.as_list() for n in (item, item["id"] or item)
        )
        by_hand = [BY_HAND] * (routine.domain == "automation")
        scope = scope.setting("trigger", given_by(triggers, *by_hand) if is_known else ANYTHING)
        scope = replace(scope, trigger_ids=frozenset(t.id for t in triggers) if is_known else None)
        ways = [
            scope.setting("trigger", given_by([trigger])).assigning(trigger.variables)
            if trigger.variables
            else scope
            for trigger in triggers
        ]
        scope = scope.joined(ways + [scope] * len(by_hand))
    # What a run is started with is not set again by `variables`.
    given = {str(name) for trigger in triggers for name, _ in trigger.variables.items()}
    if routine.domain == "script":
        given = {*routine.fields, *passed}
        scope = scope.perhaps_setting(sorted(given - {"*"}))
    for name, node in body["variables"].items():
        may_be_given = name in given or "*" in given
        scope = scope.setting(str(name), Variable(node, scope), *[ANYTHING] * may_be_given)
    return scope.setting("context", ANYTHING)
