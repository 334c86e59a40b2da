"""A template condition or trigger written without its braces.

`value_template: "is_state('light.hall', 'on')"` is plain text to Home Assistant, so it is never
true.
"""

import re
from collections.abc import Iterator

from hassay.rules import Problem, Project, rule
from hassay.rules.model import TemplateCondition, TemplateTrigger, WaitForTemplate


@rule("missing-braces", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for routine in project.routines:
        for part in routine.walk():
            if isinstance(part, TemplateCondition | TemplateTrigger | WaitForTemplate):
                node = part.template_node
                if re.search(r"[(<>]|[=!]=", node.text) and not node.is_template:
                    yield Problem(node, "this is text, so it is never true", "put it in {{ and }}")
