"""One template, read."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import jinja2

from hassay.logic.templates import rendering
from hassay.logic.templates.expressions import Expression, Variables
from hassay.logic.templates.functions import GLOBALS
from hassay.logic.templates.reads import Read, reads_of
from hassay.logic.templates.statements import StatementReader
from hassay.logic.templates.syntax import parse
from hassay.logic.templates.values import TEXT, Value, union

_WORDY = ("attribute", "constant", "text")
_MOST_KEPT = 16  # readings of one text


@dataclass(eq=False)
class Template:
    """One that could not be read may give any text."""

    text: str
    error: tuple[int, str] | None = None  # the line within the template, and Jinja's message
    expressions: list[Expression] = field(default_factory=list)  # each after its operands
    outputs: list[Expression] = field(default_factory=list)  # the runs of text that it may print
    assignments: list[tuple[str, Expression]] = field(default_factory=list)
    imports: list[tuple[str, list[str]]] = field(default_factory=list)  # a file, and its macros
    assigned: list[str] = field(default_factory=list)  # every name that it sets, in any scope
    _ways: list[rendering.Pieces] = field(default_factory=lambda: [(TEXT,)], repr=False)

    @cached_property
    def value(self) -> Value:
        """What a variable or an action's data gets from it."""
        return union(map(rendering.as_result, self._ways))

    @cached_property
    def rendered(self) -> Value:
        """Its text, without the space around it."""
        return union(map(rendering.as_text, self._ways))

    @property
    def truth(self) -> bool | None:
        """How a condition takes it, where that is always the same: only `true` is true."""
        truths = {text.lower() == "true" for text in self.rendered.constants}
        return truths.pop() if self.rendered.is_finite and len(truths) == 1 else None

    @cached_property
    def reads(self) -> list[Read]:
        return [read for expression in self.expressions for read in reads_of(expression)]

    @cached_property
    def variables(self) -> list[Expression]:
        """Each use of a variable that may have to come from outside the template."""
        outside = (e for e in self.expressions if e.kind == "variable" and e.origin != "template")
        return [expression for expression in outside if expression.name not in GLOBALS]

    @property
    def words(self) -> list[str]:
        """Its constant texts, and the attributes that it names."""
        named = (
            e.name if e.kind != "constant" else e.value.only
            for e in self.expressions
            if e.kind in _WORDY
        )
        return [word.strip() for word in named if isinstance(word, str) and word.strip()]

    def source(self, expression: Expression) -> str:
        return self.text[slice(*expression.span)]


def read_again(text: str, variables: Variables) -> Template:
    """As `read_template`, but the users of a blueprint share a result where their inputs agree."""
    earlier = _earlier(text)
    template = next(iter(earlier.values()))[0] if earlier else read_template(text, variables)
    used = (e.name for e in template.expressions if e.origin != "template")
    given = [variables(name) for name in dict.fromkeys(used)]
    key = tuple(value and tuple(option.key for option in value.options) for value in given)
    if key not in earlier:
        template = read_template(text, variables) if earlier else template
        if template.error or len(earlier) >= _MOST_KEPT:
            return template
        earlier[key] = template, given  # a key holds addresses, so its values must be kept
    return earlier[key][0]


@lru_cache(maxsize=1024)
def _earlier(text: str) -> dict[Hashable, tuple[Template, object]]:
    return {}


def read_template(text: str, variables: Variables = lambda name: None) -> Template:
    """A variable that `variables` does not know may be anything."""
    try:
        syntax = parse(text)
        reader = StatementReader(syntax, variables)
        ways = reader.block(syntax.tree.body)
    except jinja2.TemplateSyntaxError as error:
        return Template(text, (error.lineno, error.message or "invalid template"))
    except (RecursionError, ValueError):
        return Template(text, (1, "the template is too large or nested too deeply"))
    return Template(
        text,
        expressions=reader.expressions,
        outputs=reader.outputs,
        assignments=reader.assignments,
        imports=reader.imports,
        assigned=syntax.assigned,
        _ways=ways,
    )
