"""What some logic turns on, and the values of each such input that are worth a try."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from hassay.client.home import DEFAULT_START
from hassay.diff.changes.forms import templates_of
from hassay.diff.changes.version import LOOKS, Version
from hassay.ha.domains import domain_of, names
from hassay.logic import literals
from hassay.logic.conditions import StateCondition, SunCondition, TimeCondition
from hassay.logic.literals import WEEKDAYS, as_number
from hassay.logic.parts import Part, Ranged, Watching
from hassay.logic.scopes import Scope
from hassay.logic.steps import Call, Command
from hassay.logic.templates import Expression, Reading, Template
from hassay.logic.templates.functions import TESTS_THAT_COMPARE
from hassay.logic.templates.paths import Path, whole_path
from hassay.logic.triggers import StateTrigger, TimeTrigger
from hassay.protocol import StateUpdate
from hassay.source.nodes import Node
from hassay.trials.guesses import StateGuesser, merged, seconds
from hassay.trials.situation import Situation
from hassay.trials.stimuli import LONGEST
from hassay.trials.template_goals import meet_goals

Input = Reading | Path  # a state or attribute, or a place in an event's or a call's data
START = datetime.fromisoformat(DEFAULT_START)

_EARLIER = START.replace(hour=6, tzinfo=UTC)
_FREE_FORM = names("sensor number input_number counter text input_text")
_TO_A_NUMBER = names("float int round")
_WEEKLY = re.compile(r"weekday|%[aAwu]")
_YEARLY = re.compile(r"\.month|\.day\b|%[bBmdj]")
_ON_NUMBERS = names("- * / < <= > >=")
_TO_A_TIME = names("as_timestamp as_datetime strptime")
_UNITS = {r"minute|\b60\b": 60, r"hour|3600": 3600, r"\bdays|86400": 86400}
_MOST_OF_A_DOMAIN = 4


class Dials:
    """Of one version."""

    def __init__(
        self,
        version: Version,
        guesses: StateGuesser,
        free: Sequence[Path] = (),
        handed: Sequence[str] = (),
    ) -> None:
        """`free` data can be chosen. A variable may name any of the `handed` entities."""
        self._version, self._guesses, self._free, self._handed = version, guesses, free, handed
        # For each input, the thresholds that it is held against and the values that it may equal.
        self.edges: dict[Input, set[float]] = {}
        self.words: dict[Input, list[Any]] = {}
        self.numeric: set[Input] = set()
        self.clocks: set[time] = set()
        self.days: set[date] = set()
        self.lengths: set[float] = set()
        self._entities: set[str] = set()

    def add_part(self, part: Part) -> None:
        guesses = self._guesses
        if isinstance(part, Watching):
            self._watching(part)
        elif isinstance(part, TimeCondition | TimeTrigger):
            bounds = [part.after, part.before] if isinstance(part, TimeCondition) else []
            for bound in filter(None, bounds):
                self.clocks |= {bound.clock} if bound.clock else set()
                for name in guesses.wiring.existing([bound.entity]):
                    self._beside_now(name)
            self._week(bool(part.weekdays))
        elif isinstance(part, SunCondition):
            for event, offset in (
                (part.after, part.after_offset),
                (part.before, part.before_offset),
            ):
                if event in guesses.sun:
                    moment = guesses.sun[event] + timedelta(seconds=seconds(offset))
                    self.clocks.add(moment.time().replace(second=0, microsecond=0))
        elif isinstance(part, Call) and part.scripts:  # a script may test the entities it is given
            for name in guesses.wiring.named_in(part.passed):
                self._offer(Reading(name))
        loose = guesses.bounds(part) if isinstance(part, Ranged) else ()
        self.add_templates(templates_of(part), [n for n in loose if n is not None])

    def add_entity(self, entity_id: str) -> None:
        """What a computed entity is worked out from."""
        version = self._version
        if entity_id in self._entities or entity_id not in version.entities:
            return
        self._entities.add(entity_id)
        top = version.entities[entity_id]
        values = [v for key, v in top.items() if key not in LOOKS] if top.is_mapping else [top]
        plain = [n for v in values for n in v.walk() if not (n.children() or n.is_template)]
        numbers = {n for one in plain if one.value is not True and (n := as_number(one.value))}
        # A threshold is often moved by a tolerance or a hysteresis.
        numbers |= {a + s * b for a in numbers for b in numbers if b < a for s in (1, -1)}
        for name in version.wiring.existing(n for one in plain for n in literals.entity_ids(one)):
            self._offer(Reading(name))
            if domain_of(name) in _FREE_FORM and not version.holder(entity_id):
                self.edges.setdefault(Reading(name), set()).update(sorted(numbers)[:12])
        for key, value in top.items():
            is_length = re.search("delay|auto_off|duration|window|max_age", str(key))
            if is_length and (length := literals.duration(value)):
                self.lengths.add(seconds(length))
            elif not is_length and key not in LOOKS:
                self.clocks |= {c for n in value.walk() if (c := literals.clock_of(n.text))}
        self._week(domain_of(entity_id) == "schedule")
        self.add_templates(version.entity_templates(entity_id))

    def add_behind(self, is_settable: Callable[[str], bool]) -> None:
        """In place of each entity that may not be given a state, what it is computed from."""
        while hidden := [k for k in self.words if isinstance(k, Reading) and not is_settable(k[0])]:
            for key in hidden:
                self.add_entity(key.entity)
            for key in hidden:
                del self.words[key]

    def add_templates(
        self, templates: list[tuple[Scope, Node]], loose: Iterable[float] = ()
    ) -> None:
        """A constant that cannot be traced to one input, as in a macro, is tried on each."""
        read = [(scope, scope.template(node)) for scope, node in templates]
        files = dict.fromkeys(file for _, template in read for file, _ in template.imports)
        macros = self._version.project.macros
        read += [(Scope(), Scope().template(macros[file])) for file in files if file in macros]
        inputs = [key for _, template in read for key in self._read_by(template)]
        defined = self._version.wiring.defined
        clocks = [
            k for k in inputs if k.entity in defined and defined[k.entity].platform == "time_date"
        ]
        untraced: list[Any] = list(loose)
        for scope, template in read:
            for test in filter(is_test, template.expressions):
                untraced += [] if self._test(scope, test) else _constants(test)
        numbers = [n for n in untraced if not isinstance(n, str)]
        for key in inputs:
            self._offer(key)
            is_free = key.attribute or domain_of(key.entity) in _FREE_FORM
            if is_free and numbers:
                self.edges.setdefault(key, set()).update(numbers[:12])
            if key not in self.numeric:
                self._offer(key, *[w for w in untraced if isinstance(w, str)][:6])
        for path in self._sent_to([template for _, template in read]):
            self._offer(path, *[word for word in untraced if isinstance(word, str)][:8], "text")
            self.edges.setdefault(path, set()).update(numbers[:12])
        text = " ".join(template.text for _, template in read)
        for key in clocks:  # these are moved by the clock itself
            self.words.pop(key, None)
        if clocks or any(r.kind == "time" for _, template in read for r in template.reads):
            self._times([template for _, template in read], numbers, text)
            for key in (key for key in inputs if domain_of(key.entity) == "input_datetime"):
                self._beside_now(key.entity)
            self._ages([template for _, template in read], text)

    def _offer(self, key: Input, *words: Any) -> None:
        if not isinstance(key, Reading) or (
            self._guesses.wiring.exists(key.entity) and not self._guesses.is_fixed(key)
        ):
            known = self.words.setdefault(key, [])
            known += [word for word in words if word not in known]

    def _beside_now(self, name: str) -> None:
        moments = (START + timedelta(hours=hours) for hours in (-1, 1, -24))
        self._offer(Reading(name), *(self._guesses.holding(name, one) for one in moments))

    def _watching(self, part: Watching) -> None:
        guesses, wiring = self._guesses, self._guesses.wiring
        limits = [part.above, part.below] if isinstance(part, Ranged) else []
        for name in wiring.targets(part)[:8]:
            key = Reading(name, part.attribute)
            expected = part.expected if isinstance(part, StateTrigger | StateCondition) else []
            self._offer(key, *(one.value for one in expected))
            if isinstance(part, Ranged) and any(limits):
                edges = (edge for edge in guesses.bounds(part) if edge is not None)
                self.edges.setdefault(key, set()).update(edges)

    def _sent_to(self, templates: list[Template]) -> list[Path]:
        """The places in an event's or a call's data that these read, and no test was traced to."""
        paths = (whole_path(use) for template in templates for use in template.variables)
        free = (path for path in paths if any(path[: len(root)] == root for root in self._free))
        own = (path for path in free if path[1:2] != ("from_state",) and path not in self.words)
        return list(dict.fromkeys(own))

    def _read_by(self, template: Template) -> Iterator[Reading]:
        wiring = self._guesses.wiring
        for expression in template.expressions:
            yield from expression.value.sources
            if expression.callee in _TO_A_NUMBER:
                self.numeric.update(expression.value.sources)
        for read in template.reads:
            if read.kind in ("entity", "attribute") and read.name:
                yield Reading(read.name, read.attribute)
            elif read.kind in ("entity", "attribute"):
                yield from (
                    Reading(name, read.attribute) for name in self._handed[:_MOST_OF_A_DOMAIN]
                )
            elif read.kind == "members":
                yield from map(Reading, wiring.members(read.name)[:3])
            elif read.kind == "domain":
                if any(domain_of(name) == read.name for name in wiring.existing(template.words)):
                    continue  # it picks out those that it names
                alike = [name for name in wiring.stand_ins if domain_of(name) == read.name]
                words = [word for word in template.words if len(word) > 3]
                alike.sort(key=lambda name: not any(w in name[len(read.name) :] for w in words))
                yield from map(Reading, alike[:_MOST_OF_A_DOMAIN])
        named = (n for word in template.words for n in wiring.existing([word]))
        yield from map(Reading, named)

    def _test(self, scope: Scope, test: Expression) -> bool:
        """Learns from how the test is made true and false. Gives whether that could be done."""
        true, false = (self._chosen(scope, test, want) for want in (True, False))
        is_order = symbol_of(test) in ("<", "<=", ">", ">=")
        for key in true | false:
            ends = [as_number(chosen.get(key)) for chosen in (true, false)]
            self._offer(key)
            if is_order and ends[0] is not None and ends[1] is not None:
                constants = [n for n in _constants(test) if n in ends]  # it was at its limit
                edge = constants[0] if constants else round((ends[0] + ends[1]) / 2, 9)
                self.edges.setdefault(key, set()).add(edge)
            elif not is_order and (not isinstance(key, Reading) or key.attribute or len(true) < 2):
                self._offer(key, *_constants(test))
        return bool(true or false)

    def _chosen(self, scope: Scope, test: Expression, want: bool) -> dict[Input, Any]:
        situation = Situation(self._guesses)
        situation.free = self._free
        meet_goals(situation, scope, [(test, want)])
        chosen: dict[Input, Any] = dict(situation.data.items())
        for name, held in situation.states.items():
            attributes = held.get("attributes", {})
            chosen |= {Reading(name, key): value for key, value in attributes.items()}
            chosen |= {} if attributes else {Reading(name): held.get("state")}
        return chosen

    def _times(self, templates: list[Template], numbers: list[float], text: str) -> None:
        hours = [
            n
            for template in templates
            for test in filter(is_test, template.expressions)
            if re.search("hour|%H", template.source(test)) or not _names_a_unit(template, test)
            for n in map(as_number, _constants(test))
            if n is not None and 0 <= n <= 24 and re.search("hour|%H", text)
        ]
        self.clocks |= {time(int(hour + more) % 24) for hour in hours for more in (0, 1)}
        words = (word for template in templates for word in template.words)
        self.clocks |= set(filter(None, map(literals.clock_of, words)))
        if "minute" in text:
            self.clocks |= {time(START.hour, int(n)) for n in numbers if 0 < n < 60}
        self._week(bool(_WEEKLY.search(text)))
        if _YEARLY.search(text):
            self.days |= {START.date().replace(month=month) for month in range(1, 13)}
            self.days |= {START.date().replace(day=int(n)) for n in numbers if 1 <= n <= 30}

    def _ages(self, templates: list[Template], text: str) -> None:
        """Any number may be a length of time, in any unit that the templates hint at."""
        expressions = [one for template in templates for one in template.expressions]
        constants = (one.value.only for one in expressions if one.kind == "constant")
        numbers = [n for n in constants if type(n) in (int, float) and n > 0]
        units = [1, *(unit for sign, unit in _UNITS.items() if re.search(sign, text))]
        lengths = sorted({n * unit for n in numbers for unit in units if n * unit < 1e9})
        if re.search("last_(changed|updated|triggered)", text):
            self.lengths |= {length for length in lengths if length <= LONGEST}
        now = START.replace(tzinfo=self._guesses.zone)
        moments = [now + sign * timedelta(seconds=n + 2) for n in lengths for sign in (-1, 1)]
        moments += [now + timedelta(hours=hours) for hours in (1, -1)]
        for key in _read_as_times(expressions):
            if key.attribute or domain_of(key.entity) in ("sensor", "input_text"):
                self._offer(key, *(moment.isoformat() for moment in moments[:40]))

    def _week(self, matters: bool) -> None:
        self.days |= {START.date() + timedelta(n) for n in range(len(WEEKDAYS)) if matters}


def as_templates_need(
    background: dict[str, StateUpdate], templates: list[tuple[Scope, Node]]
) -> dict[str, StateUpdate]:
    """Ordinary states, with a number or a time wherever these templates need one."""
    found = dict(background)
    expressions = [e for scope, node in templates for e in scope.template(node).expressions]
    for one in expressions:
        if one.callee in (*_TO_A_NUMBER, "timedelta") or one.kind in _ON_NUMBERS:
            operands = (*one.operands[:2], *one.keywords.values())
            read = (s for operand in operands for s in operand.value.sources)
            for name, attribute in (source for source in read if source.entity in found):
                if attribute:
                    found[name] = merged(found[name], StateUpdate(attributes={attribute: 1}))
                elif one.callee and as_number(found[name].get("state")) is None:
                    number = StateUpdate(state="20") if domain_of(name) in _FREE_FORM else {}
                    found[name] = merged(found[name], number)
    for name, attribute in _read_as_times(expressions):
        if name in found and (attribute or domain_of(name) == "sensor"):
            moment = _EARLIER.isoformat()
            update = StateUpdate(attributes={attribute: moment}) if attribute else {"state": moment}
            found[name] = merged(found[name], update)
    return found


def _read_as_times(expressions: list[Expression]) -> list[Reading]:
    converting = (one for one in expressions if one.callee in _TO_A_TIME and one.operands)
    return list(dict.fromkeys(s for one in converting for s in one.operands[0].value.sources))


def symbol_of(test: Expression) -> str | None:
    return TESTS_THAT_COMPARE.get(test.name if test.kind == "test" else test.kind)


def is_test(expression: Expression) -> bool:
    takes_a_state = ("is_state", "is_state_attr", "select", "reject", "selectattr", "rejectattr")
    return bool(symbol_of(expression)) or expression.callee in takes_a_state


def is_a_goal(part: Part) -> bool:
    """Whether a run that comes to it leaves something to compare."""
    return isinstance(part, Command) or (part.type == "event" and part.role == "action")


def _names_a_unit(template: Template, test: Expression) -> bool:
    return bool(re.search("weekday|month|minute|day|states", template.source(test)))


def _constants(test: Expression) -> list[Any]:
    operands = test.operands if symbol_of(test) else test.operands[1:][-1:]
    held = [value for one in operands if one.value.is_finite for value in one.value.constants]
    flat = (v for value in held for v in (value if isinstance(value, list | tuple) else [value]))
    return [v for v in flat if isinstance(v, str | int | float) and not isinstance(v, bool)]
