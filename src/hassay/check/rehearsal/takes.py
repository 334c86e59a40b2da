"""Turns a route into a take for the engine, and into words for a finding."""

from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any

from pydantic import ValidationError

from hassay.client.home import Home
from hassay.client.wiring import Wiring
from hassay.ha.domains import HELPERS, domain_of
from hassay.logic.literals import as_number
from hassay.protocol import Request, StateUpdate
from hassay.protocol.rehearsal import Take
from hassay.testing.acts import act
from hassay.testing.model import Step
from hassay.trials.guesses import StateGuesser
from hassay.trials.routes import Route, outcomes_wanted
from hassay.trials.trial import Written

_MOST_FACTS = 4  # that a finding names
_OF_THE_CLOCK = {"wait", "restart"}  # the engine has quicker ways


class _Transcript(Home):
    """Takes down the requests that steps would make."""

    def __init__(self) -> None:
        self.requests: list[Request] = []

    def ask(self, verb: str, /, **arguments: Any) -> None:
        self.requests.append(Request(verb=verb, arguments=arguments))


def take_of(
    guesses: StateGuesser, route: Route, position: int | None, words: set[str], assumes: bool
) -> Take:
    """`words` are those of the logic that it is for: a state among them is not an invented one."""
    aim, wiring = route.aim, guesses.wiring
    cues = _requests(route.stimulus.steps)
    at_pauses = {pause.path: _requests(steps) for pause, steps in route.at_pauses.items()}
    every = [*cues, *(cue for later in at_pauses.values() for cue in later)]
    given = {n: s for n, s in route.given.items() if not _follows(wiring, n, route.given)}
    changes = [given, *(cue["arguments"]["states"] for cue in every if cue["verb"] == "set")]
    meant: dict[str, list[str]] = {}
    for name, update in (entry for states in changes for entry in states.items()):
        state = update.get("state", "")
        is_in_range = as_number(state) is not None and name in route.ranged
        is_meant = is_in_range or state in words or state in guesses.possible(name)
        meant.setdefault(name, []).extend([state] * is_meant)
    overruled = (n for n in meant if wiring.is_computed(n) and domain_of(n) not in HELPERS)
    early = timedelta(seconds=61 if aim.trigger and aim.trigger.type == "sun" else 0.5)
    return Take(
        routine=position,
        trigger=aim.trigger.position if aim.trigger else None,
        entity=None,
        branch=None,
        at=(route.moment - early * route.stimulus.is_clock).isoformat(" "),
        given=given,
        cues=cues,
        at_pauses=at_pauses,
        meant=meant,
        unsure=[name for name in wiring.upstream(overruled) if name not in meant],
        assumed=outcomes_wanted(aim.step) if assumes and aim.step else {},
    )


def _follows(wiring: Wiring, entity_id: str, given: Container[str]) -> bool:
    """Whether it is computed from given states alone, so that another would contradict them."""
    definition = wiring.defined.get(entity_id)
    if definition is None or definition.platform not in ("group", "template"):
        return False
    sources = [name for name in wiring.named_in(definition.node) if name != entity_id]
    is_timeless = not wiring.reads(definition.node, "time", "domain", "everything")
    return bool(sources) and is_timeless and all(name in given for name in sources)


def in_words(route: Route, take: Take) -> str:
    """As in "when light.hall changes to on and input_boolean.guests is off"."""
    states = {name: s for name, s in route.states.items() if name not in route.stimulus.after}
    facts = [fact for name, state in states.items() for fact in _facts(name, state, "is")]
    later = (step.get("set", {}) for steps in route.at_pauses.values() for step in steps)
    ends = {name: state for step in later for name, state in step.items()}
    facts += [f"{name} then becomes {s}" for name, s in ends.items() if isinstance(s, str)]
    if route.is_timed and not route.stimulus.is_clock:
        facts.append(f"it is {route.moment:%H:%M}")
    clauses = [*_start(route, take), *facts[:_MOST_FACTS]]
    clauses += ["more besides"] * (len(facts) > _MOST_FACTS)
    listed = filter(None, [", ".join(clauses[:-1]), *clauses[-1:]])
    return f"when {' and '.join(listed)}" if clauses else ""


def _start(route: Route, take: Take) -> Iterator[str]:
    trigger, call, moved = route.aim.trigger, route.aim.call, route.stimulus.after
    changes = (fact for name, state in moved.items() for fact in _facts(name, state, "changes to"))
    events = [step["fire"]["event_type"] for step in route.stimulus.others if "fire" in step]
    if vague := [
        n for n, s in moved.items() if s.get("state") not in [*take["meant"].get(n, ()), None]
    ]:
        yield f"{vague[0]} changes"  # to what is of no account, and was made up
    elif first := next(changes, None):
        yield first
    elif events:
        yield f"the event {events[0]} comes"
    elif trigger and trigger.type == "time":
        yield f"it is {route.moment:%H:%M}"
    elif trigger:
        yield f"its {trigger.type} trigger fires"
    elif call:
        yield f"{call['call']['action']} is called"


def _facts(entity_id: str, state: StateUpdate, verb: str) -> Iterator[str]:
    attributes = state.get("attributes", {})
    if "latitude" in attributes or (not attributes and "state" in state):
        yield f"{entity_id} {verb} {state.get('state')}"
    else:
        yield from (f"the {key} of {entity_id} {verb} {v}" for key, v in attributes.items())


def _requests(steps: list[Written]) -> list[Request]:
    transcript = _Transcript()
    with suppress(ValidationError):  # such as an event with no name; the trigger is then not fired
        for step in steps:
            if _OF_THE_CLOCK.isdisjoint(step):
                act(transcript, Step.model_validate(step))
    return transcript.requests
