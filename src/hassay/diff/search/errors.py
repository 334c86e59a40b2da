"""The errors of a trial, and whether each is the home's or comes of something made up."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.diff.changes.forms import Scoped, templates_of, variables_of
from hassay.diff.changes.version import RUN, Version
from hassay.diff.problems import ENTITY_ERROR
from hassay.findings.messages import without_python
from hassay.ha.domains import ANY_ENTITYS_STATES, SET_BY_PEOPLE, domain_of, names
from hassay.logic.routines import Routine
from hassay.logic.templates.paths import whole_path
from hassay.privacy.masking import mask
from hassay.report.text import gist
from hassay.source.nodes import Kind, Node
from hassay.trials.trial import Trial

Cause = Literal["home", "outage", "made up"]

# What goes wrong whichever text a state is.
_WHATEVER_THE_STATE = re.compile(
    r"concatenate str \(not \"(int|float)|(instances of|operand type).*'(str' and '(int|float)|"
    r"(int|float)' and 'str)'|' is undefined|extra keys not allowed|required key|No (filter|test) "
    r"named|Action script\S+ not found|runaway loop"
)
_FREE_FORM = names("sensor number select text event input_number input_select input_text counter")
_OF_UNKNOWN_REACH = names("device area floor label domain everything registry")
_SENT = names("event payload payload_json json query data calendar_event slots sentence")
_SUPPLIED = names("trigger this repeat wait context")


class Raised(NamedTuple):
    owner: Routine | str  # or an entity, or nothing
    reason: str
    node: Node
    cause: Cause
    time: datetime | None = None  # of one that ended a run


def raised_in(
    version: Version,
    engines: Engines,
    routines: list[Routine],
    trial: Trial,
    home: Home,
    logged: list[str],
) -> Iterator[Raised]:
    guessed = {position for guess in home.guesses for position in guess.get("routines", ())}
    is_called = any("call" in step for step in trial.steps)
    for error in home.errors:
        node = engines.node(error["node"] or engines.world["root"])
        reason = without_python(gist(mask(error["text"])))
        routine = routines[error["routine"]] if "routine" in error else None
        routine = routine or next(
            (r for r in routines if r.heading.location == node.location), None
        )
        if routine is None:
            yield Raised("", reason, node, "home" if "runaway" in reason else "made up")
            continue
        parts = [part for part in routine.walk() if part.node.location == node.location]
        if parts:
            templates = [one for part in parts[0].walk() for one in templates_of(part)]
            held = [parts[0].node, *(value for _, value in variables_of(parts[0]))]
        else:  # its variables, or the template of a trigger
            held = [routine.body["variables"], *(trigger.node for trigger in routine.triggers)]
            templates = [(routine.scope, n) for top in held for n in top.walk() if n.is_template]
        if routine.domain == "script":  # what it is passed may be what is at fault
            uses = version.wiring.users(version.wiring.entity_of(routine) or "", "calls")
            calls = [use.part for use in uses if use.part and use.routine in routines]
            templates += [one for call in calls for one in templates_of(call)]
        is_made_up = (
            error.get("routine") in guessed and not _WHATEVER_THE_STATE.search(error["text"])
        ) or _reads_data(templates, is_called)
        cause = "made up" if is_made_up else _cause(version, trial, held, templates, error["text"])
        yield Raised(routine, reason, node, cause, datetime.fromisoformat(error["time"]))
    for line in logged:
        match = ENTITY_ERROR.search(line)
        if match and (name := match[1] or match[2]) in version.entities:
            node = version.entities[name]
            templates = version.entity_templates(name)
            is_made_up = _reads_data(templates, is_called)
            cause = "made up" if is_made_up else _cause(version, trial, [node], templates, line)
            yield Raised(name, without_python(gist(mask(line))), node, cause)


def _reads_data(templates: list[Scoped], is_called: bool) -> bool:
    """An event's data, a response, or the fields of a script that the trial itself calls."""
    for scope, node in templates:
        for use in scope.template(node).variables:
            settings = scope.variables.get(use.name, ())
            if use.name == "trigger" and _SENT.intersection(whole_path(use)[1:2]):
                return True
            is_outside = not (settings and all(setting.node for setting in settings))
            if is_called and is_outside and use.name not in _SUPPLIED:
                return True
    return False


def _cause(
    version: Version, trial: Trial, held: list[Node], templates: list[Scoped], text: str
) -> Cause:
    wiring = version.wiring
    if any(node.kind is Kind.MADE_UP for top in held for node in top.walk()):
        return "made up"
    if _WHATEVER_THE_STATE.search(text):
        return "home"
    if re.search(r"Action \S+ not found", text):
        return "home" if version.knows_actions and not templates else "made up"
    read = [scope.template(node) for scope, node in templates]
    reads = [one for template in read for one in template.reads]
    sources = [s for template in read for e in template.expressions for s in e.value.sources]
    named = [n for top in (*held, *(node for _, node in templates)) for n in wiring.named_in(top)]
    behind = wiring.upstream([*named, *(source.entity for source in sources)])
    updates = [trial.given, *(step["set"] for step in trial.steps if "set" in step)]
    given = {name: repr([one[name] for one in updates if name in one]) for name in behind}
    if any("'unavailable'" in text and "'unavailable'" in states for states in given.values()):
        return "outage"
    if "None" in text and any(domain_of(name) in RUN for name in behind):
        return "made up"  # in a trial, no automation or script has run before
    has_attributes = any("attr" in template.text or template.imports for template in read)
    for name, states in given.items():
        stand_in = wiring.stand_ins.get(name)
        is_unknown = stand_in is not None and stand_in["state"] in ANY_ENTITYS_STATES
        is_unknown |= name in version.engines.world.get("made_up", {}).get("states", ())
        is_loose = has_attributes or domain_of(name) in _FREE_FORM or name not in trial.given
        is_forced = name in version.entities and domain_of(name) not in SET_BY_PEOPLE
        if is_forced and states != "[]":  # its own logic may never give it that state
            return "made up"
        if (is_unknown and is_loose and read) or re.search("'(other|attributes)'", states):
            return "made up"
    if any(re.search("'(unavailable|unknown)'", states) for states in given.values()):
        return "outage"
    is_wide = any(one.kind in _OF_UNKNOWN_REACH or one[:2] == ("entity", "") for one in reads)
    return "made up" if is_wide and not version.project.snapshot else "home"
