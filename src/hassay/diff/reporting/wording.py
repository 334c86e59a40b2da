"""A situation, and what differs in it, in the owner's words."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from datetime import datetime
from itertools import takewhile
from typing import Any

from hassay.base.wording import count, lasting, some
from hassay.diff.calls import Pair, SideCall
from hassay.diff.changes.forms import variables_of
from hassay.diff.changes.subjects import Subject
from hassay.diff.search.comparing import Divergence, StateDifference, changed_keys
from hassay.diff.search.stage import Stage
from hassay.diff.situations.choices import Choices
from hassay.diff.situations.dials import START
from hassay.diff.situations.plan import Plan, States
from hassay.ha.domains import domain_of
from hassay.logic.literals import as_number, clock_of
from hassay.logic.routines import Routine
from hassay.logic.triggers import SunTrigger
from hassay.privacy.credentials import MASK
from hassay.privacy.masking import mask_data
from hassay.protocol import StateUpdate
from hassay.protocol.history import LOCATION
from hassay.trials.messages import OF_A_STAND_IN
from hassay.trials.trial import Written

# What a device does when it is told to: after "used to", and after "now".
_DOES = {
    "turn_on": ("come on", "comes on"),
    "turn_off": ("go off", "goes off"),
    **{verb: (verb, f"{verb}s") for verb in ("toggle", "lock", "unlock", "start")},
    **{f"{v}_{kind}": (v, f"{v}s") for v in ("open", "close") for kind in ("cover", "valve")},
}
_MOVES = {
    **dict.fromkeys(("motion", "occupancy", "presence"), ("ends", "starts")),
    **dict.fromkeys(("door", "window", "opening", "garage_door"), ("closes", "opens")),
}
# Their state is only the time at which this last happened.
_HAPPENS = {
    **dict.fromkeys(("button", "input_button"), "is pressed"),
    "event": "fires",
    "scene": "is turned on",
}
_MOST_CLAUSES = 4
_LONGEST_VALUE = 70


class Wording:
    def __init__(self, stages: Sequence[Stage], subject: Subject) -> None:
        self._guesses = [stage.guesses for stage in reversed(stages)]
        self._hides_amounts = has_secret_amounts(subject)

    def name(self, entity_id: str) -> str:
        return str(self._attribute(entity_id, "friendly_name") or entity_id)

    def when(self, plan: Plan, choices: Sequence[Choices] = ()) -> str:
        moves = [self._move(name, plan.before.get(name, {}), s) for name, s in plan.after.items()]
        clauses = [*moves, *map(self.step, plan.sent)]
        if isinstance(plan.trigger, SunTrigger):
            clauses.append(f"{plan.trigger.event} comes round")
        elif plan.early:
            exactly = "%H:%M:%S" if plan.moment.second else "%H:%M"
            clauses.append(f"the clock reaches {self._amount(plan.moment.strftime(exactly))}")
        clauses += self.standing(plan.given | plan.before if plan.early else plan.given)
        if plan.lead:
            clauses.append(f"nothing has changed for {lasting(plan.lead)}")
        is_timed = plan.moment.time() != START.time() or any(one.clocks for one in choices)
        times = [self._amount(f"{plan.moment:%H:%M}")] * (is_timed and not plan.early)
        if plan.moment.date() != START.date() or any(one.days for one in choices):
            is_weekly = 0 <= (plan.moment.date() - START.date()).days < 7
            times.insert(0, f"{plan.moment:%A}" if is_weekly else f"{plan.moment:%A %d %B}")
        clauses += [f"it is {' at '.join(times)}"] * bool(times)
        text = _joined(clauses) if clauses else "the home is at rest"
        for seconds, steps in plan.later:
            happening = _joined([*map(self.step, steps)])
            length = self._amount(lasting(seconds))
            text += f", and {length} later {happening}" if steps else f", and after {length}"
        return f"when {text}"

    def standing(self, states: States) -> list[str]:
        readings = (one for name, state in states.items() for one in self._readings(name, state))
        return [f"{what} is {value}" for what, value in readings]

    def time(self, moment: str) -> str:
        """To the second. One that could tell of a secret time or delay is made the usual start."""
        exact = datetime.fromisoformat(moment)
        shown = START.replace(tzinfo=exact.tzinfo) if self._hides_amounts else exact
        return shown.isoformat(timespec="seconds")

    def outcome(self, divergence: Divergence, plan: Plan) -> str:
        """What several devices do alike is said once."""
        one, many = (self._said(divergence, plan, is_many) for is_many in (False, True))
        subjects: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for (who, singular), (_, plural) in zip(one, many, strict=True):
            subjects[singular, plural][who] = None
        clauses = [
            f"{_joined([*who]) if len(who) <= 3 else some(who, 2)} {what[len(who) > 1]}"
            for what, who in subjects.items()
        ]
        rest = [f"and {len(clauses) - _MOST_CLAUSES} more"] * (len(clauses) > _MOST_CLAUSES)
        return "; ".join([*clauses[:_MOST_CLAUSES], *rest])

    def _said(self, divergence: Divergence, plan: Plan, is_many: bool) -> list[tuple[str, str]]:
        group = divergence.group
        return [
            *(self._lone(made, divergence, is_many) for made in (*group.gone, *group.new)),
            *(self._moved(pair, is_many) for pair in group.moved),
            *(self._altered(pair, is_many) for pair in group.altered),
            *(self._state(one, divergence, plan, is_many) for one in divergence.states),
        ]

    def _does(self, made: SideCall, is_many: bool) -> tuple[str, str, str]:
        """Who, and what it does: after "used to", and now."""
        action, entity_ids = made.target
        if not entity_ids:
            return action, "be called", "are called" if is_many else "is called"
        do, does = _DOES.get(action.partition(".")[2], (f"get {action}", f"gets {action}"))
        return self.name(entity_ids[0]), do, do if is_many else does

    def _lone(self, made: SideCall, divergence: Divergence, is_many: bool) -> tuple[str, str]:
        who, do, does = self._does(made, is_many)
        old, new = (_times(divergence, made.target, side) for side in ("base", "head"))
        if old and new:
            return who, f"{_now(does)} {_often(new)}, in place of {_often(old)}"
        now, then = (("does", "did"), ("do", "did"), ("is", "was"), ("are", "were"))[
            is_many + 2 * do.startswith("be ")
        ]
        return who, f"used to {do}, and now {now} not" if old else f"{_now(does)}, and {then} not"

    def _moved(self, pair: Pair, is_many: bool) -> tuple[str, str]:
        who, _, does = self._does(pair[1], is_many)
        shift = pair[1].timestamp - pair[0].timestamp
        amount = lasting(abs(shift)) if abs(shift) >= 1 else f"{abs(shift):.1f} seconds"
        data = f", {self._data(pair)}" if changed_keys(pair) else ""
        way = "later" if shift > 0 else "earlier"
        return who, f"{_now(does)} {self._amount(amount)} {way}{data}"

    def _altered(self, pair: Pair, is_many: bool) -> tuple[str, str]:
        (before, _, _), (who, _, does) = (self._does(made, is_many) for made in pair)
        instead = [f"in place of {before}"] * (pair[0].target != pair[1].target)
        data = [self._data(pair)] * bool(changed_keys(pair))
        return who, f"{_now(does)} {', '.join([*instead, *data])}"

    def _data(self, pair: Pair) -> str:
        old, new = (mask_data(made.call["data"]) for made in pair)
        clauses = [_contrast(key, old.get(key), new.get(key)) for key in changed_keys(pair)]
        return f"with {some(clauses, 3)}"

    def _state(
        self, one: StateDifference, divergence: Divergence, plan: Plan, is_many: bool
    ) -> tuple[str, str]:
        who = "it" if one.entity == divergence.owner else self.name(one.entity)
        old, new = (shown(one.entity, one.attribute, value) for value in (one.old, one.new))
        if one.attribute:
            return who, f"has {_contrast(one.attribute, old, new)}"
        if old is None or new is None:
            return who, "no longer exists" if new is None else f"is new, and is {_short(new)}"
        waited = (one.time.replace(tzinfo=None) - plan.moment).total_seconds()
        after = f" after {lasting(waited)}" if waited > 2 else ""
        return (
            who,
            f"used to be {_short(old)}{after}, and {'are' if is_many else 'is'} now {_short(new)}",
        )

    def _move(self, name: str, before: StateUpdate, after: StateUpdate) -> str:
        old, new = (dict(self._readings(name, state)) for state in (before, after))
        states = before.get("state"), after.get("state")
        held = after.get("attributes", {}).items()
        carrying = "".join(
            f" with {key} {self._amount(_short(shown(name, key, value)))}" for key, value in held
        )
        if states in (("off", "on"), ("on", "off"), (None, "on"), (None, "off")):
            words = _MOVES.get(self._attribute(name, "device_class"), ("turns off", "turns on"))
            return f"{self.name(name)} {words[states[1] == 'on']}{carrying}"
        if (happens := _HAPPENS.get(domain_of(name))) and states[1] and "unavailable" not in states:
            return f"{self.name(name)} {happens}{carrying}"
        moves = [
            f"{what} goes {f'from {old[what]} ' if what in old else ''}to {value}"
            for what, value in new.items()
            if old.get(what) != value or len(new) == 1
        ]
        return " and ".join(moves) or f"{self.name(name)} changes"

    def _readings(self, name: str, state: StateUpdate) -> Iterator[tuple[str, str]]:
        if "state" in state:
            yield self.name(name), self._amount(_short(shown(name, "", state["state"])))
        attributes = state.get("attributes", {})
        if domain_of(name) == "calendar" and {"start_time", "end_time"} <= attributes.keys():
            times = (
                self._amount(str(attributes[key])[11:16]) for key in ("start_time", "end_time")
            )
            yield (
                f"{_short(attributes.get('message'))} in {self.name(name)}",
                f"from {' to '.join(times)}",
            )
            return
        for key, value in attributes.items():
            if key not in {*LOCATION, "in_zones"}:
                yield (
                    f"the {key} of {self.name(name)}",
                    self._amount(_short(shown(name, key, value))),
                )

    def step(self, step: Written) -> str:
        ((verb, sent),) = step.items()
        if verb == "set":
            states: dict[str, Any] = {n: {"state": s} for n, s in sent.items()}
            states |= {name: held for name, held in sent.items() if isinstance(held, dict)}
            return " and ".join(self._move(name, {}, state) for name, state in states.items())
        if verb in ("wait", "restart"):
            return "a minute passes" if verb == "wait" else "Home Assistant restarts"
        data = next((sent[key] for key in ("data", "payload", "json") if sent.get(key)), "{}")
        carrying = "" if data == "{}" else f" with {_short(mask_data(data))}"
        if verb == "fire":
            return f"the event {sent['event_type']} comes{carrying}"
        if verb == "mqtt":
            return f"a message comes on {sent['topic']}{carrying}"
        if verb == "call":
            target = sent.get("target", {}).get("entity_id")
            what = (
                f"{self.name(target)} gets {sent['action']}"
                if target
                else f"{sent['action']} is run"
            )
            return what + carrying
        if verb == "webhook":
            return f"its webhook is called{carrying}"
        kind = " ".join(sent[key] for key in ("type", "subtype") if key in sent) or sent["trigger"]
        data = {key: value for key, value in sent.items() if key in OF_A_STAND_IN}
        return f"its {kind} trigger fires" + (f" with {_short(mask_data(data))}" if data else "")

    def _amount(self, text: str) -> str:
        return MASK if self._hides_amounts and re.search(r"\d", text) else text

    def _attribute(self, entity_id: str, name: str) -> Any:
        return next(filter(None, (one.attribute(entity_id, name) for one in self._guesses)), None)


def has_secret_amounts(subject: Subject) -> bool:
    """A value just beside a secret threshold or time would give it away."""
    tops = []
    for version in subject.versions:
        wiring, routine = version.wiring, subject.routines.get(version)
        routines = [routine, *wiring.scripts_called_by(routine)] if routine else []
        named = [subject.entity, *(wiring.named_in(routine.body) if routine else ())]
        tops += [version.entities[n] for n in wiring.upstream(named) if n in version.entities]
        for part in (part for one in routines for part in one.walk()):
            tops += [length.node for length in part.durations]
            if part.role != "action":
                tops += [part.node, *(value for _, value in variables_of(part))]
    secrets = (node for top in tops for node in top.walk() if node.secret)
    return any(as_number(node.value) is not None or clock_of(node.text) for node in secrets)


def titled(owner: Routine | str) -> str:
    return f'{owner.domain} "{owner.name}"' if isinstance(owner, Routine) else owner or "the home"


def shown(entity_id: str, attribute: str, value: Any) -> Any:
    """An entity's state or attribute, masked if it is private."""
    key = attribute or "state"
    return None if value is None else mask_data({"entity_id": entity_id, key: value})[key]


def _times(divergence: Divergence, target: Hashable, side: str) -> int:
    own = sum(made.target == target and made.side == side for made in divergence.group.calls)
    return divergence.shared[target] + own


def _now(does: str) -> str:
    verb, _, rest = does.partition(" ")
    return f"{verb} now {rest}" if verb in ("is", "are") else f"now {does}"


def _often(times: int) -> str:
    return {1: "once", 2: "twice"}.get(times) or count(times, "time")


def _contrast(key: str, old: Any, new: Any) -> str:
    if old is None or new is None:
        return (
            f"no {key} (it was {_short(old)})"
            if new is None
            else f"{key} {_short(new)} (it had none)"
        )
    if _short(old) == _short(new) and old != new and isinstance(old, str) and isinstance(new, str):
        same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))))
        start = old.rfind(" ", 0, same) + 1
        old, new = (f"…{text[start:]}" for text in (old, new))
    if _short(old) == _short(new):  # both are masked, or begin alike
        return f"a different {key}"
    return f"{key} {_short(new)} (it was {_short(old)})"


def _short(value: Any) -> str:
    is_word = isinstance(value, str) and re.fullmatch(r"[\w.:*+-]+", value)
    text = value if is_word else json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"


def _joined(clauses: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(clauses[:-1]), *clauses[-1:])))
