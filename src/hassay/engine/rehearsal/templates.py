"""Watches the templates of one take, and judges each that fails."""

import logging
import re
import traceback
from collections import Counter
from collections.abc import Callable
from itertools import count
from typing import Any

from homeassistant.exceptions import TemplateError

from hassay.engine.errors import note_if_own
from hassay.engine.home.recording.runs import Run, current_part, current_run
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.rehearsal.evidence import Evidence
from hassay.engine.rehearsal.notes import Notes
from hassay.engine.rehearsal.outline import outline_of, set_in
from hassay.engine.rehearsal.reliance import Render, Variables, template_of
from hassay.engine.rehearsal.variation import Change, Failure, Rendered, judge
from hassay.ha.domains import ENTITY_ID
from hassay.logic.parts import Part
from hassay.logic.steps import Choose, Repeat
from hassay.protocol.rehearsal import Take
from hassay.source.nodes import Node

_UNDEFINED = re.compile(r"Template variable warning: (.*?) when rendering", re.DOTALL)
_REFUSED_VALUE = re.compile(
    r"non-numeric value|Received invalid|rendered invalid|Error validating template result"
    r"|is longer than|maximum length|not in the list of options|[Ii]nvalid (datetime|date)"
)
_MOST_JUDGED = 3  # failures of one template in one take


class TemplateWatcher:
    def __init__(self, loaded: LoadedConfig, evidence: Evidence, take: Take, notes: Notes) -> None:
        self._loaded, self._evidence, self._take, self._notes = loaded, evidence, take, notes
        self.variables = Variables(loaded, evidence)
        self.latest: dict[Node, tuple[Render, Any]] = {}  # with its result
        self.is_listening = False
        self._subject = None if take["routine"] is None else loaded.routines[take["routine"]]
        own = loaded.definition_of(take["entity"] or "")
        self._top = own or (self._subject.body if self._subject else None)
        self._order = count()
        self._rendering: list[Render] = []
        self._change: Change | None = None  # while a template is rendered with other values
        self._undefined: list[str] = []
        self._judged: Counter[Node] = Counter()
        if self._top:
            self.variables.made_up |= outline_of(self._top).unknown

    def hear(self, record: logging.LogRecord) -> None:
        text, cause = record.getMessage(), record.exc_info[1] if record.exc_info else None
        if undefined := _UNDEFINED.match(text):
            # To test a variable with `if` is to allow for its absence.
            if all(frame.f_code.co_name != "__bool__" for frame, _ in traceback.walk_stack(None)):
                self._undefined.append(undefined[1])
        else:
            self.refused_value(str(cause) if _REFUSED_VALUE.search(str(cause)) else text)

    def read(self, entity_id: str, state: Any) -> Any:
        if self._change:
            return self._change.state(entity_id, state)
        if self._rendering:
            self._rendering[-1].states[entity_id] = state
        elif (part := current_part.get()) and part.role == "condition":
            doubt = self._evidence.of_state(entity_id, state)
            if doubt and doubt.is_made_up and not doubt.is_number:
                self._chosen_by_chance(part)
        return state

    def render(self, work: Callable[[Any], Any], text: str, variables: Any) -> Any:
        """`work` renders the template with the variables that it is given."""
        run, part = current_run.get(), current_part.get()
        node, top = self._place(text, run, part, variables or {})
        if node is None or top is None or self._change or self._rendering:
            return work(variables)
        render = Render(text, node, dict(variables or {}), next(self._order))
        sets = outline_of(top).sets.get(node, [])
        for name in sets:
            self.variables.note(name, render)
        self._rendering.append(render)
        try:
            (result, failure), error = self._attempt(work, variables)
        finally:
            self._rendering.pop()
        if failure and (mended := self._judge(render, failure, work, run, part)):
            result, error = mended.result, None
        render.is_replaced = failure is not None
        if part and run and part.role == "condition":
            if (wanted := self._assumed(render, run, part)) is not None:
                self._notes.has_assumed |= bool(error) or (str(result).lower() == "true") != wanted
                result, error = str(wanted), None
            if outline_of(top).sets and (failure or self.variables.reliance(render).is_made_up):
                self._chosen_by_chance(part)
        self.latest[node] = render, result
        if error and not sets:
            raise error
        return result

    def refused_value(self, said: str) -> None:
        """An entity's class would not take what one of its templates gave."""
        entities = map(self._loaded.definition_of, ENTITY_ID.findall(said))
        own = {node for entity in entities if entity for node in entity.walk()}
        for render, result in reversed(self.latest.values()):
            if render.node not in own or not _REFUSED_VALUE.search(said):
                continue
            word = str(result)
            is_named = re.search(rf"(['\"]|: ){re.escape(word)}(['\"]| for|$)", said)
            if is_named and not render.is_replaced:
                reliance = self.variables.reliance(render)
                is_own = bool(word) and word in _printed_words(render.text)
                if (is_own and not reliance.is_on_unknown_data) or not reliance.is_made_up:
                    self._notes.add("value", render.node, None, None, said, {})
                return

    def _place(
        self, text: str, run: Run | None, part: Part | None, variables: Any
    ) -> tuple[Node | None, Node | None]:
        """The template's node and what holds it, if it is one that this take is about."""
        if not self.is_listening:
            return None, None
        this = variables.get("this")
        owner = getattr(this, "entity_id", None) if not isinstance(this, dict) else None
        is_of_another = owner is not None and self._take["entity"] not in (None, owner)
        tops = [run.routine.body] if run in self._notes.runs and run else []
        for top in [] if is_of_another else [*tops, *filter(None, [self._top])]:
            if node := outline_of(top).node_of(text, part):
                is_plain = owner is None or self._take["entity"] or self._is_block()
                return (node, top) if is_plain else (None, None)
        return None, None

    def _is_block(self) -> bool:
        return self._subject is not None and self._subject.domain == "template"

    def _attempt(
        self, work: Callable[[Any], Any], variables: Any
    ) -> tuple[Rendered, TemplateError | None]:
        self._undefined = []
        try:
            result = work(variables)
        except TemplateError as error:
            note_if_own(error)
            cause = error.__cause__ or error
            said = re.sub(r" when (rendering|compiling) template '.*'", "", str(cause), flags=re.S)
            return Rendered(None, Failure(said, type(cause))), error
        return Rendered(
            result, Failure(self._undefined[0], None) if self._undefined else None
        ), None

    def _judge(
        self,
        render: Render,
        failure: Failure,
        work: Callable[[Any], Any],
        run: Run | None,
        part: Part | None,
    ) -> Rendered | None:
        """Notes the fault if it is the template's. Gives a result to go on with, if any."""
        self._judged[render.node] += 1
        if self._judged[render.node] > _MOST_JUDGED:
            return None

        def again(change: Change) -> Rendered:
            self._change = change
            try:
                return self._attempt(work, change.variables(render.variables))[0]
            finally:
                self._change = None

        reliance = self.variables.reliance(render)
        fault, mended, hangs = judge(template_of(render.text), failure, reliance, again)
        unless = reliance.choices if hangs else {}
        if fault and fault.kind:
            self._notes.add(
                "template",
                render.node,
                run,
                part,
                f"{fault.kind.__name__}: {fault.message}",
                unless,
            )
        elif fault and not _is_optional_field(run, fault.message):
            self._notes.add("undefined", render.node, run, part, fault.message, unless)
        return mended

    def _assumed(self, render: Render, run: Run, part: Part) -> bool | None:
        """Data that hassay cannot know may make a condition come out either way."""
        wanted = self._take["assumed"].get(part.path) if run.routine is self._subject else None
        if wanted is None or part.type != "template":
            return None
        reliance = self.variables.reliance(render)
        is_open = reliance.is_on_unknown_data or any(
            doubt.is_made_up and not doubt.is_number for doubt in reliance.states.values()
        )
        return wanted if is_open and not reliance.reads_known_attribute else None

    def _chosen_by_chance(self, condition: Part) -> None:
        """What the branches behind it set is as made up as what it went by."""
        step: Part | None = condition
        while step and not isinstance(step, Choose | Repeat):
            step = step.parent
        self.variables.made_up.update(set_in(step) if step else ())


def _is_optional_field(run: Run | None, message: str) -> bool:
    fields = run.routine.fields if run else {}
    return any(
        message.startswith(f"'{name}' is ") and spec["required"].value is not True
        for name, spec in fields.items()
    )


def _printed_words(text: str) -> list[str]:
    return [word.strip() for word in template_of(text).rendered.constants]
