"""Stops what has run away, and names it."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any, NoReturn

from hassay.base.wording import some
from hassay.engine import patches
from hassay.engine.home.recording.journal import Journal, timeline_entry
from hassay.engine.home.recording.runs import Runs, current_node, current_run
from hassay.engine.home.states import WRITE_STATE, entity_object
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.process.budget import (
    CHANGES_PER_MINUTE,
    STEPS_PER_MINUTE,
    TEMPLATE_SECONDS,
    TemplateOverrun,
    within_template_budget,
)
from hassay.ha.domains import PLATFORMS, domain_of
from hassay.source.nodes import Node


class Guard:
    """A loop is switched off, so that the rest of the home can go on. A template cannot be."""

    hass: Any

    def __init__(
        self,
        loaded: LoadedConfig,
        runs: Runs,
        journal: Journal,
        end: Callable[[str, Node | None], NoReturn],
    ) -> None:
        self._loaded = loaded
        self._runs = runs
        self._journal = journal
        self._end = end
        self._changes: Counter[str] = Counter()
        self._stopped: set[str] = set()
        self.on_loop: Callable[[str, Node, bool], None] = lambda *loop: None
        self.reset()
        runs.on_step = self.count
        patches.wrap(".helpers.template:Template.async_render", self._within_budget)

    def reset(self) -> None:
        self._steps = 0
        self._since = time.time()
        self._runs.steps.clear()
        self._changes.clear()

    def count(self) -> None:
        """Called for each trace step and each turn of the event loop."""
        self._steps += 1
        if time.time() - self._since >= 60:
            self.reset()
        elif self._steps > STEPS_PER_MINUTE:
            self._stop_routines()

    def count_change(self, entity_id: str) -> None:
        self._changes[entity_id] += 1
        if self._changes[entity_id] != CHANGES_PER_MINUTE or domain_of(entity_id) not in PLATFORMS:
            return
        is_driven = any(steps >= CHANGES_PER_MINUTE for steps in self._runs.steps.values())
        if not is_driven and (definition := self._loaded.definition_of(entity_id)):
            patches.replace_on(self._entity(entity_id), WRITE_STATE, lambda: None)
            self._report(entity_id, f"{CHANGES_PER_MINUTE:,} changes", definition, is_entity=True)

    def _stop_routines(self) -> None:
        counts = self._runs.steps.most_common()
        busy = [self._loaded.routines[at] for at, steps in counts if steps * 50 > self._steps]
        names = some(f'{routine.domain} "{routine.name}"' for routine in busy)
        entity_ids = [self._loaded.entity_of(routine) or "" for routine in busy]
        amount = f"{STEPS_PER_MINUTE:,} steps"
        if self._stopped.issuperset(entity_ids) or not all(map(self._entity, entity_ids)):
            node = busy[0].heading if busy else self._loaded.configuration.root
            self._end(_describe(names or "the home", amount), node)
        self._stopped.update(entity_ids)
        for entity_id in entity_ids:
            self.hass.loop.create_task(self._entity(entity_id).async_turn_off())
        self._report(names, amount, busy[0].heading, is_entity=False)

    def _report(self, names: str, amount: str, node: Node, is_entity: bool) -> None:
        message = _describe(names, amount)
        self._journal.add_error(RuntimeError(message), timeline_entry(message, node))
        self.on_loop(message, node, is_entity)
        self.reset()

    def _entity(self, entity_id: str) -> Any:
        return entity_object(self.hass, entity_id)

    def _within_budget(self, render: Callable[..., Any]) -> Callable[..., Any]:
        def bounded(template: Any, *arguments: Any, **options: Any) -> Any:
            if template.is_static:
                return render(template, *arguments, **options)
            try:
                return within_template_budget(render, template, *arguments, **options)
            except TemplateOverrun:
                run = current_run.get()
                node = self._loaded.template_node(template.template, current_node())
                owner = f" in {run.title}" if run else ""
                why = f"still running after {TEMPLATE_SECONDS} s"
                self._end(f"endless template{owner}: {why}", node)

        return bounded


def _describe(names: str, amount: str) -> str:
    return f"runaway loop in {names}: over {amount} in a virtual minute"
