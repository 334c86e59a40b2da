"""Ends a home that has run away, and names what ran."""

import time
from collections.abc import Callable
from typing import Any, NoReturn

from homeassistant.helpers.template import Template

from hassay.engine import budget
from hassay.engine.home.runs import Runs, current_node, current_run
from hassay.engine.subject import Subject
from hassay.project.nodes import Node
from hassay.wording import some


class Guard:
    def __init__(
        self, subject: Subject, runs: Runs, end: Callable[[str, Node | None], NoReturn]
    ) -> None:
        self._subject = subject
        self._runs = runs
        self._end = end
        self.reset()
        runs.on_step = self.count
        self._real_render = Template.async_render
        Template.async_render = lambda *arguments, **options: self._render(*arguments, **options)

    def reset(self) -> None:
        self._steps = 0
        self._since = time.time()
        self._runs.steps.clear()

    def count(self) -> None:
        """Called for each trace step and each turn of the event loop."""
        self._steps += 1
        if time.time() - self._since >= 60:
            self.reset()
        elif self._steps > budget.STEPS_PER_MINUTE:
            self._end(*self._describe_loop())

    def _describe_loop(self) -> tuple[str, Node]:
        counts = self._runs.steps.most_common()
        busy = [self._subject.routines[at] for at, steps in counts if steps * 50 > self._steps]
        names = some(f'{routine.domain} "{routine.name}"' for routine in busy) or "the home"
        message = (
            f"runaway loop in {names}: over {budget.STEPS_PER_MINUTE:,} steps in a virtual minute"
        )
        return message, busy[0].heading if busy else self._subject.configuration.root

    def _render(self, template: Any, *arguments: Any, **options: Any) -> Any:
        if template.is_static:
            return self._real_render(template, *arguments, **options)
        try:
            return budget.within_template_budget(self._real_render, template, *arguments, **options)
        except budget.TemplateOverrun:
            run = current_run.get()
            node = self._subject.template_node(template.template, current_node())
            owner = f" in {run.title}" if run else ""
            limit = budget.TEMPLATE_SECONDS
            self._end(f"endless template{owner}: still running after {limit} s", node)
