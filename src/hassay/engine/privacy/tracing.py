"""Renders a template with its expressions watched, to see which came from something private."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from types import GeneratorType
from typing import Any, NamedTuple

import jinja2
from homeassistant.core import State
from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from hassay.engine import compiling, logs
from hassay.privacy.classifier import is_entity_id, is_telling

_TRACE = "hassay_trace"
_DEEPEST = 8
Piece = tuple[str, str]  # a single value as text, after the key that it is under


def scalars(value: Any, label: str = "", depth: int = 0) -> Iterator[Piece]:
    if isinstance(value, str | int | float):
        if not isinstance(value, bool):
            yield label, str(value)
    elif isinstance(value, bytes):
        yield label, repr(value)[2:-1]
    elif depth > _DEEPEST:
        return
    elif type(value) is State:  # a template's own view of one would count as reading it
        yield value.entity_id, value.state
        yield from scalars(value.attributes, label, depth + 1)
    elif isinstance(value, Mapping):
        for key, child in value.items():
            name = value.get("entity_id", key) if key == "state" else key
            yield from scalars(child, str(name), depth + 1)
    elif isinstance(value, list | tuple | set):
        for child in value:
            yield from scalars(child, label, depth + 1)


@dataclass
class Trace:
    """One rendering. A comparison tells nothing, so only what is worked into a value counts."""

    text: str
    variables: dict[str, Any]
    private: set[str]  # values that it is given or may read, and those that it makes from them
    ordinary: set[str]
    holds_private: Callable[[str, str], bool]
    has_private_macro: bool  # an imported macro, which is not watched, reads something private
    is_secret: bool  # the template itself
    _pieces: list[Piece] = field(default_factory=list)
    _touched: list[bool] = field(default_factory=list)  # for each expression under way

    def pieces_of(self, output: str, compiled: jinja2.Template) -> list[Piece]:
        """The parts of the real rendering's output that are private."""
        watched = _watched(compiled.environment, self.text)
        is_same = self._run(watched) == output
        is_unclear = (not is_same and self.private) or (watched.filters_blocks and self._pieces)
        if self.is_secret or is_unclear:
            return [("", output.strip())]
        return [piece for piece in self._pieces if piece[1] in output or repr(piece[1]) in output]

    def quoted_in(self, error: Exception, compiled: jinja2.Template) -> list[Piece]:
        """What the real rendering's error quotes, if it rose from something private."""
        self._run(_watched(compiled.environment, self.text))
        if not (self.is_secret or any(self._touched)):
            return []
        message = str(error).replace(self.text, "")
        quoted = re.findall(r"""(?<!\w)(['"])(.+?)\1(?!\w)""", message)
        return [("", text) for _, text in quoted if not self._is_ordinary(text)]

    def _run(self, watched: "_Watched") -> str | None:
        self.ordinary |= watched.constants
        try:
            with logs.silenced():  # the real rendering has said it all
                return watched.template.render({**self.variables, _TRACE: self})
        except Exception:  # as the real one did; if not, all of its output counts as private
            return None

    # The watched template calls the rest.

    def begin(self) -> None:
        self._touched.append(False)

    def see(self, value: Any, label: str, is_whole: bool) -> Any:
        """Where only one member of a mapping or a list is wanted, the others do not count."""
        if isinstance(value, GeneratorType):
            return (self.see(item, label, is_whole) for item in value)
        if is_whole or isinstance(value, str | int | float):
            for key, text in scalars(value, label):
                if not is_entity_id(text) and self.holds_private(key, text):
                    self.private.add(text)
                if self._touched and any(self._sources_in(text)):
                    self._touched[-1] = True
        return value

    def imported(self, value: Any) -> Any:
        if self.has_private_macro and self._touched:
            self._touched[-1] = True
        return value

    def kept(self, _: None, value: Any) -> Any:
        """The value of a `set`, a `with` or a loop."""
        value = list(value) if isinstance(value, GeneratorType) else value
        if self._end():
            self.private.update(t for _, t in scalars(value) if not self._is_ordinary(t))
        return value

    def looped(self, _: None, value: Any) -> Any:
        if self._touched[-1] and isinstance(value, str):
            self.private.update(value)
        return self.kept(None, value)

    def written(self, _: None, value: Any) -> Any:
        if self._end():
            for label, text in scalars(value):
                if not self._is_ordinary(text):
                    self._pieces += ((label, piece) for piece in self._within(text.strip()))
                    self.private.add(text)
        return value

    def _end(self) -> bool:
        is_touched = self._touched.pop()
        if is_touched and self._touched:
            self._touched[-1] = True
        return is_touched

    def _is_ordinary(self, text: str) -> bool:
        return not is_telling(text) or (text in self.ordinary and text not in self.private)

    def _sources_in(self, text: str) -> Iterator[str]:
        return (one for one in self.private if one == text or (len(one) > 2 and one in text))

    def _within(self, text: str) -> list[str]:
        """Of `'Use ' ~ code`, the code alone."""
        for source in sorted(self._sources_in(text), key=len):
            if all(part.strip() in self.text for part in text.split(source)):
                return [source]
        return [text]


class _Watched(NamedTuple):
    template: jinja2.Template
    constants: set[str]
    filters_blocks: bool  # and so may rework what its expressions wrote


@cache
def _watched(environment: jinja2.Environment, text: str) -> _Watched:
    def work() -> tuple[str, list[str], bool]:
        tree = environment.parse(text)
        constants = sorted({str(node.value) for node in tree.find_all(nodes.Const)})
        assigned = (block.filter for block in tree.find_all(nodes.AssignBlock))
        filters_blocks = any(assigned) or tree.find(nodes.FilterBlock) is not None
        tree = _Watcher(tree).visit(tree).set_lineno(1).set_environment(environment)
        code = environment.compile(tree, name=_TRACE)  # Home Assistant keeps none with a name
        return compiling.packed(code), constants, filters_blocks

    kept = compiling.once(text, work, __name__, compiling.dialect(environment))
    code, constants, filters_blocks = kept
    template = jinja2.Template.from_code(environment, compiling.unpacked(code), environment.globals)
    return _Watched(template, set(constants), filters_blocks)


def _call(method: str, *arguments: nodes.Expr) -> nodes.Call:
    callee = nodes.Getattr(nodes.Name(_TRACE, "load"), method, "load")
    return nodes.Call(callee, list(arguments), [], None, None)


class _Watcher(NodeTransformer):
    """Puts the calls of a `Trace` into a template's tree."""

    def __init__(self, tree: nodes.Template) -> None:
        names = (name for node in tree.find_all(nodes.FromImport) for name in node.names)
        self._imported = {name if isinstance(name, str) else name[1] for name in names}
        self._imported |= {node.target for node in tree.find_all(nodes.Import)}

    def _around(self, method: str, node: nodes.Node) -> nodes.Expr:
        return _call(method, _call("begin"), self._value(node))

    def visit_Output(self, node: nodes.Output) -> nodes.Output:
        node.nodes = [
            child if isinstance(child, nodes.TemplateData) else self._around("written", child)
            for child in node.nodes
        ]
        return node

    def visit_Assign(self, node: nodes.Assign) -> nodes.Assign:
        node.node = self._around("kept", node.node)
        return node

    def visit_With(self, node: nodes.With) -> nodes.Node:
        node.values = [self._around("kept", value) for value in node.values]
        return self.generic_visit(node)

    def visit_For(self, node: nodes.For) -> nodes.Node:
        node.iter = self._around("looped", node.iter)
        return self.generic_visit(node)

    def _value(self, node: Any, is_whole: bool = True) -> Any:
        if isinstance(node, nodes.Compare | nodes.Test):
            return node
        label = _label(node)
        is_imported = isinstance(node, nodes.Call) and any(
            name.name in self._imported
            for name in (node.node, *node.node.find_all(nodes.Name))
            if isinstance(name, nodes.Name)
        )
        for name, child in node.iter_fields(exclude=("test",)):
            if isinstance(node, nodes.Call) and name == "node":
                if isinstance(child, nodes.Getattr):  # a method, of the value that matters
                    child.node = self._value(child.node, is_whole=child.attr != "get")
            elif isinstance(child, nodes.Node):
                is_member = name == "node" and isinstance(node, nodes.Getattr | nodes.Getitem)
                setattr(node, name, self._value(child, not is_member))
            elif isinstance(child, list):
                setattr(node, name, [self._value(item) for item in child])
        if label is None:
            return node
        seen = _call("see", node, nodes.Const(label), nodes.Const(is_whole))
        return _call("imported", seen) if is_imported else seen


def _label(node: nodes.Node) -> str | None:
    """The name by which an expression fetches its value. None if it fetches nothing."""
    if isinstance(node, nodes.Name):
        return node.name
    if isinstance(node, nodes.Getattr):
        return node.attr
    if isinstance(node, nodes.Getitem):
        arguments: list[nodes.Expr] = [node.arg]
    elif isinstance(node, nodes.Call | nodes.Filter):
        arguments = [*node.args, *(keyword.value for keyword in node.kwargs)]
    else:
        return None
    texts = [a.value for a in arguments if isinstance(a, nodes.Const) and isinstance(a.value, str)]
    return texts[-1].removeprefix("attributes.") if texts else ""
