"""Tier 4: what goes wrong as a home boots and runs, at the user's own lines."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from homeassistant.exceptions import TemplateError

from hassay.base.wording import some
from hassay.engine import patches
from hassay.engine.home.recording.runs import Run, Runs, current_node, current_run, is_loop
from hassay.engine.inspection.loading import not_loaded
from hassay.engine.inspection.repairs import repair_issues
from hassay.engine.inspection.stand_in_filter import StandInFilter, is_blank
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.stand_ins.device import Device
from hassay.ha.domains import ENTITY_ID
from hassay.logic.templates import analyse
from hassay.protocol import Observation, Observed
from hassay.source.nodes import Node

# Lines that repeat what validation, or the trace of a run, says better.
_SAID_ELSEWHERE = re.compile(
    r"Invalid config|has been disabled|Error executing script|Error while executing automation"
    r"|Error rendering variables|[Bb]lueprint|Setup failed for|Error while checking conditions"
    r"|does not support platform setup|not supported|does not generate unique IDs"
    r"|in an endless loop|Error rendering .* (delay|timeout|repeat|while|until)"
)
_UNDEFINED = re.compile(
    r"Template variable (warning|error): (.*?) when rendering '(.*)'$", re.DOTALL
)
_WRONG_ARGUMENTS = re.compile(r"positional argument|unexpected keyword argument")
_DOES_NOT_COMPILE = re.compile(r"Template(Syntax|Assertion)Error|No (filter|test) named")
_UNDEFINED_NAME = re.compile(r"'(\w+)' is undefined")


@dataclass
class _Trouble:
    text: str
    template: str | None
    run: Run | None
    step: Node | None
    is_warning: bool = False
    error: BaseException | None = None
    logger: str = ""
    entry: Node | None = None  # the helper that was being set up


def _through(spy: Callable[..., Any]) -> Callable[[Any], Any]:
    """Makes a method that hands the spy the one that it replaces."""
    return lambda method: lambda *arguments, **options: spy(method, *arguments, **options)


def _variables(block: Node) -> list[Node]:
    return [node["variables"] for node in block.walk() if "variables" in node]


def _mentions(top: Node, names: set[str]) -> bool:
    texts = (node.text for node in top.walk() if node.is_template)
    return any(not names.isdisjoint(analyse(text)["variables"]) for text in texts)


class Inspector:
    def __init__(
        self, loaded: LoadedConfig, hass: Any, devices: dict[str, Device], runs: Runs
    ) -> None:
        self._loaded = loaded
        self._hass = hass
        self._runs = runs
        self._doubt = StandInFilter(loaded, hass, devices)
        self._troubles: list[_Trouble] = []
        self._loops: list[tuple[str, Node, bool]] = []
        self._failed_template = ("", "")  # the latest: its text, and its error
        self._watch_templates()
        runs.on_error = self._raised
        runs.on_handled = self._handled

    def hear(self, record: logging.LogRecord) -> None:
        text, run = record.getMessage(), current_run.get()
        if undefined := _UNDEFINED.search(text):
            if undefined[1] == "warning":  # an error also raises, and is heard then
                self._add(
                    _Trouble(undefined[2], undefined[3], run, current_node(), is_warning=True)
                )
        elif record.levelno >= logging.ERROR and not _SAID_ELSEWHERE.search(text):
            cause = record.exc_info[1] if record.exc_info else None
            text = f"{text}: {cause}" if cause and str(cause) not in text else text
            is_own = record.name.startswith(
                ("homeassistant.components.automation", "homeassistant.components.script")
            )
            trouble = self._trouble(
                text, run if is_own else None, current_node() if is_own else None, record.name
            )
            trouble.entry = self._loaded.entries_by_id.get(getattr(record, "entry_id", ""))
            self._add(trouble)

    def looped(self, message: str, node: Node, is_entity: bool) -> None:
        self._loops.append((message, node, is_entity))

    async def observed(self) -> Observed:
        problems: dict[int, Observation] = {}
        doubted: dict[int, Observation] = {}
        for message, node, is_entity in self._loops:
            hint = "end the loop, or keep it from triggering itself"
            seen = Observation(rule="runaway", node=node.number, message=message, hint=hint)
            seen["explained_by"] = []
            is_doubtful = is_entity and self._doubt.about_node(node, "")
            if is_doubtful:
                seen["subject"] = self._entity_at(node)
            (doubted if is_doubtful else problems)[node.number] = seen
        for trouble in sorted(self._troubles, key=lambda trouble: trouble.is_warning):
            node, owner = self._locate(trouble)
            seen = self._observation(trouble, node)
            if self._is_doubtful(trouble, node, owner):
                seen["subject"] = trouble.run.title if trouble.run else self._entity_at(node)
                doubted.setdefault(node.number, seen)
            else:
                seen = problems.setdefault(node.number, seen)
                if trouble.run:
                    heading = trouble.run.routine.heading.number
                    seen["seen_in"] = sorted({*seen.get("seen_in", ()), heading})
        found = [*problems.values(), *await repair_issues(self._hass, self._loaded)]
        found += not_loaded(self._hass, self._loaded, excused=set(doubted), reported=set(problems))
        skipped = []
        if (assumed := self._loaded.world["assumed"]) and self._loaded.snapshot.get("states"):
            why = "helpers whose definitions are missing, partial or too new are stand-ins"
            skipped.append((some(assumed, 12), why))
        return Observed(problems=found, skipped=skipped, set_aside=list(doubted.values()))

    def _entity_at(self, node: Node) -> str:
        return self._entity_by_node.get(node, "")

    @cached_property
    def _entity_by_node(self) -> dict[Node, str]:
        definitions = reversed(self._loaded.world["definitions"].items())
        return {node: name for name, at in definitions for node in self._loaded.nodes[at].walk()}

    def _watch_templates(self) -> None:
        reading: list[set[str]] = []

        def watched_get(get: Any, states: Any, entity_id: str) -> Any:
            state = get(states, entity_id)
            if reading and isinstance(entity_id, str):
                reading[-1].add(entity_id)
                if is_blank(state):
                    self._doubt.read_as_blank.add(entity_id)
            return state

        def watched_render(render: Any, template: Any, *arguments: Any, **options: Any) -> Any:
            reading.append(self._doubt.reads.setdefault(template.template, set()))
            try:
                return render(template, *arguments, **options)
            except TemplateError as error:
                self._failed_template = (template.template, str(error))
                raise
            finally:
                reading.pop()

        patches.wrap(".core:StateMachine.get", _through(watched_get))
        patches.wrap(".helpers.template:Template.async_render", _through(watched_render))

    def _trouble(self, text: str, run: Run | None, step: Node | None, logger: str = "") -> _Trouble:
        template, error = self._failed_template
        if template and error.partition(": ")[2][:40] in text.replace("\\'", "'"):
            return _Trouble(error, template, run, step)
        return _Trouble(text, None, run, step, logger=logger)

    def _raised(self, run: Run, error: BaseException) -> None:
        if is_loop(error):
            self.looped(f"runaway loop in {run.title}: {error}", run.routine.heading, False)
            return
        step = run.failed_at.node if run.failed_at else run.routine.heading
        trouble = self._trouble(f"{run.title} raised: {error}", run, step)
        trouble.error = error
        self._add(trouble)

    def _handled(self, error: BaseException) -> None:
        self._troubles = [trouble for trouble in self._troubles if trouble.error is not error]

    def _add(self, trouble: _Trouble) -> None:
        self._troubles.append(trouble)

    def _locate(self, trouble: _Trouble) -> tuple[Node, Node | None]:
        """Where to point, and the definition that it belongs to if that is not a run's."""
        loaded = self._loaded
        if trouble.template:
            node = loaded.template_node(trouble.template, trouble.step or trouble.entry)
            return node, loaded.definition_around(node)
        if trouble.step:
            return trouble.step, None
        if trouble.entry:
            return trouble.entry, trouble.entry
        for name in ENTITY_ID.findall(trouble.text):
            if definition := loaded.definition_of(name):
                return definition, definition
        for domain in reversed(trouble.logger.split(".")[2:3]):
            if section := loaded.section_of(domain):
                return section, section
        return loaded.configuration.root, loaded.configuration.root

    def _is_doubtful(self, trouble: _Trouble, node: Node, owner: Node | None) -> bool:
        doubt, text = self._doubt, trouble.text
        if "TemplateNotFound" in text:
            return True  # the live host may have the macro file; tier 0 reports it
        if trouble.template:
            name = _UNDEFINED_NAME.search(text)
            if name and name[1] not in self._loaded.variables:
                return False  # no state could define it
            if _WRONG_ARGUMENTS.search(text):
                return False
            if doubt.about_template(trouble.template, text):
                return True
            if self._loaded.variables.isdisjoint(analyse(trouble.template)["variables"]):
                return False
        if self._reads_a_response(node):
            return True
        return doubt.about_run(trouble.run, text) or bool(owner and doubt.about_node(owner, text))

    def _reads_a_response(self, node: Node) -> bool:
        """A template entity is rendered after its block's actions, whose responses are made up."""
        block = self._loaded.definition_around(node)
        named = (step["response_variable"] for step in block.walk()) if block else ()
        if not (block and (responses := {name.text for name in named if name})):
            return False
        return any(_mentions(top, responses) for top in (*_variables(block), node))

    def _observation(self, trouble: _Trouble, node: Node) -> Observation:
        text = " ".join(
            re.sub(r" when rendering template '.*'", "", trouble.text, flags=re.S).split()
        )
        causes = [node.number, *([trouble.step.number] if trouble.step else [])]
        if trouble.template and _DOES_NOT_COMPILE.search(text):
            imported = (file for file, _ in analyse(trouble.template)["imports"])
            macros = self._loaded.macros
            causes += [macros[file].number for file in imported if file in macros]
        if trouble.template:
            hint = "give a default, or guard the value"
            if "undefined" in text.lower():
                hint = "correct the name"
            elif _WRONG_ARGUMENTS.search(text):
                hint = "correct the arguments"
            seen = Observation(rule="template-error", node=node.number, message=text, hint=hint)
        else:
            hint = (
                "correct the step, or allow for the failure with `continue_on_error`"
                if trouble.run
                else "correct this entry"
            )
            seen = Observation(rule="boot-error", node=node.number, message=text, hint=hint)
        if trouble.is_warning:
            seen["severity"] = "warning"
        seen["explained_by"] = causes
        return seen
