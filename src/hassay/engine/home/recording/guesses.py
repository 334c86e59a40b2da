"""Notes each time that a home acts on something that hassay made up, and what would settle it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from hassay.engine import patches
from hassay.engine.home.recording.journal import Journal
from hassay.engine.home.recording.runs import Run, current_node, current_run
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.stand_ins.conditions import is_condition_with
from hassay.ha.domains import ENTITY_DOMAINS, HELPERS, PLATFORMS, domain_of, written_targets
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.templates import Read, read_template
from hassay.protocol import Guess
from hassay.protocol.history import UnmatchedPress

# Actions whose effect hangs on one of a helper's settings.
_NEEDS = {
    "timer.start": "duration",
    "counter.reset": "initial",
    **{f"{d}.{a}": "step" for d in ("counter", "input_number") for a in ("increment", "decrement")},
    **{f"input_select.select_{a}": "options" for a in ("next", "previous", "first", "last")},
}
_SETS_THE_STATE = ("set_value", "select_option", "set_datetime")
_IDENTIFYING = ("type", "subtype", "alias")


class Guesses:
    def __init__(self, loaded: LoadedConfig, journal: Journal) -> None:
        self._made_up = loaded.world.get("made_up", {})
        self._routines = loaded.routines
        self._stand_ins = loaded.world["stand_ins"]
        self._defined_at: dict[int | None, str] = {
            number: name
            for name, number in loaded.world["definitions"].items()
            if domain_of(name) in PLATFORMS
        }
        self._journal = journal
        self.unsettled = set(self._made_up.get("states", ()))
        self._blank: Collection[str] | None = None  # only during start-up
        self._blanks_read: dict[int, set[tuple[Part | None, str]]] = defaultdict(set)
        self._stopped_with: dict[int, set[int]] = defaultdict(set)  # an error ends its callers

    def watch_reads(self) -> None:
        def noting(get: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
            def read(states: Any, entity_id: str) -> Any:
                state = get(states, entity_id)
                if isinstance(entity_id, str) and (run := current_run.get()):
                    self._read(run, entity_id, state)
                return state

            return read

        patches.wrap(".core:StateMachine.get", noting)

    def condition(self, config: dict[str, Any]) -> None:
        shown = {key: config[key] for key in _IDENTIFYING if key in config}
        fields = ", ".join(
            f"{k}: {v}" for k, v in (shown or {"condition": config["condition"]}).items()
        )
        what = "a device's condition, which hassay cannot work out"
        supply = f"say whether it holds, with the step `condition: {{{fields}, result: true}}`"
        self._note(what, supply)
        # A template's conditions are outside any run, so they are known only by their fields.
        for position, routine in enumerate(self._routines):
            for part in routine.walk() if routine.domain == "template" else ():
                if is_condition_with(part, shown or {"condition": config["condition"]}):
                    node = part.node.number
                    self._add(Guess(what=what, supply=supply, node=node, routines=[position]))

    def press(self, press: UnmatchedPress) -> None:
        """An event that may or may not be the one that a device's triggers wait for."""
        what = f"which button this {press['event_type']} is: {press['why']}"
        for position, routine in enumerate(self._routines):
            for part in routine.walk():
                if part.role == "trigger" and part.node["device_id"].text == press["device_id"]:
                    supply = "press it with the step `trigger: {type: ..., subtype: ...}`"
                    node = part.node.number
                    self._add(Guess(what=what, supply=supply, node=node, routines=[position]))

    def call(self, action: str, data: dict[str, Any]) -> None:
        domain, _, service = action.partition(".")
        if domain in ENTITY_DOMAINS or domain == "homeassistant":
            self._aimed_at_places("*" if domain == "homeassistant" else f"{domain}.*", data)
        for name in written_targets(data):
            setting = _NEEDS.get(action)
            if setting in self._made_up.get("settings", {}).get(name, ()) and setting not in data:
                what = f"the {setting} of {name}, whose definition is not known"
                self._note(what, "run `hassay snapshot`, or define it in YAML", [name])
            elif service in _SETS_THE_STATE:
                self.unsettled.discard(name)

    @contextmanager
    def errors_excused(self, blank: Collection[str]) -> Iterator[None]:
        """An error of a run that read one of these, or anything else made up, becomes a guess."""
        self._blank = blank
        yield
        self._blank = None
        for error, entry in self._journal.errors:
            position = entry.get("routine")
            if position is not None and (read := self._causes(position, entry["node"], blank)):
                self._journal.withdraw_error(error)
                what = f"a start-up in which {entry['text']}"
                supply = " and ".join(sorted(read))
                guess = Guess(what=what, supply=supply, node=entry["node"])
                guess["routines"] = sorted({position, *self._stopped_with[position]})
                self._journal.guesses.append(guess)
            elif (name := self._defined_at.get(entry["node"])) in blank:
                # It looped from no state, where a live home would have restored one.
                self._journal.withdraw_error(error)
                what, supply = f"a start-up with a {entry['text']}", f"give {name} a state"
                self._add(Guess(what=what, supply=supply, node=entry["node"], entities=[str(name)]))

    def response(self, action: str) -> None:
        if self._blank is not None and (run := current_run.get()):
            self._doubt(run, f"begin the test with a `mock` of {action}")

    def _read(self, run: Run, entity_id: str, state: Any) -> None:
        if self._blank is not None:
            if entity_id in self._blank:
                self._doubt(run, f"give {entity_id} a state")
            is_stand_in = state and entity_id in self._stand_ins
            for read in _reads_of(run.routine, run.at) if is_stand_in else ():
                is_missing = read.attribute and state.attributes.get(read.attribute) is None
                if is_missing and read.name in (entity_id, ""):
                    self._doubt(run, f"give {entity_id} the attribute {read.attribute}")
        if entity_id in self.unsettled:
            self._note(
                f"{entity_id}, whose definition is not known",
                f"give {entity_id} a state, or define it in YAML",
            )

    def _causes(self, position: int, failed_at: int | None, blank: Collection[str]) -> set[str]:
        """What a condition read went no further, and a step with no template takes in nothing."""
        routine = self._routines[position]
        parts = list(routine.walk())
        failed = next((part for part in parts if part.node.number == failed_at), None)
        reads = [*self._blanks_read[position]]
        earlier = parts[: parts.index(failed)] if failed else []
        for part in (None, failed, *(part for part in earlier if "variables" in part.node)):
            cures = (self._cure(read, blank) for read in _reads_of(routine, part))
            reads += [(part, cure) for cure in cures if cure]
        is_fixed = failed is not None and not failed.templates
        return {
            supply
            for part, supply in reads
            if part is failed or not (is_fixed or (part and part.role == "condition"))
        }

    def _cure(self, read: Read, blank: Collection[str]) -> str | None:
        """For what a template reads of the whole home, rather than of an entity that it names."""
        places = self._made_up.get("places", ())
        if read.kind in places or (read.kind == "registry" and "area" in places):
            return "run `hassay snapshot`"
        is_wide = read.kind in ("domain", "everything")
        if is_wide and any(read.name in ("", domain_of(name)) for name in blank):
            return f"give each {read.name or 'entity'} that it reads a state"
        return None

    def _doubt(self, run: Run, supply: str) -> None:
        for position in _with_callers(run):
            self._blanks_read[position].add((run.at, supply))
        self._stopped_with[run.position].update(_with_callers(run))

    def _aimed_at_places(self, reach: str, data: dict[str, Any]) -> None:
        for kind in self._made_up.get("places", ()):
            if named := data.get(f"{kind}_id"):
                names = ", ".join(map(str, named if isinstance(named, list) else [named]))
                what = f"what is in the {kind} {names}, which no snapshot says"
                self._note(what, "run `hassay snapshot`", [reach])
        for name in written_targets(data):
            if name in self._made_up.get("entities", ()):
                what = "which entity a device action is for, which no snapshot says"
                self._note(what, "run `hassay snapshot`", [reach])
            elif name in self._made_up.get("groups", ()) and domain_of(name) not in HELPERS:
                what = f"what {name} commands, whose definition is not known"
                self._note(what, "define it in YAML", [reach], spared=name)

    def _note(
        self, what: str, supply: str, entities: list[str] | None = None, spared: str = ""
    ) -> None:
        """Without `entities`, it is the course of the current run that hangs on it."""
        run, node = current_run.get(), current_node()
        guess = Guess(what=what, supply=supply, node=node.number if node else None)
        if entities:
            guess["entities"], guess["spared"] = entities, spared
        else:
            guess["routines"] = _with_callers(run)[:1]
        self._add(guess)

    def _add(self, guess: Guess) -> None:
        if guess not in self._journal.guesses:
            self._journal.guesses.append(guess)


def _reads_of(routine: Routine, part: Part | None) -> list[Read]:
    """None stands for the routine's own variables."""
    own = (read_template(n.text) for n in routine.body["variables"].walk() if n.is_template)
    templates = part.templates.values() if part else own
    return [read for template in templates for read in template.reads]


def _with_callers(run: Run | None) -> list[int]:
    return [run.position, *_with_callers(run.caller)] if run else []
