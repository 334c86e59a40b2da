"""Follows a template's statements, with Jinja's scopes: `if` has none, and a loop has its own."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from jinja2 import nodes

from hassay.logic.templates.expressions import Binding, Expression, ExpressionReader, Variables
from hassay.logic.templates.rendering import SPACE, Pieces, is_blank, printed
from hassay.logic.templates.syntax import Syntax, imported
from hassay.logic.templates.values import ANY, TEXT, union

_MOST_WAYS = 32
_IN_A_MACRO = ("caller", "kwargs", "varargs")
_ANYTHING = Binding(ANY)


class StatementReader(ExpressionReader):
    def __init__(self, syntax: Syntax, variables: Variables) -> None:
        super().__init__(syntax, variables)
        self.outputs: list[Expression] = []
        self.imports: list[tuple[str, list[str]]] = []
        self.assignments: list[tuple[str, Expression]] = []

    def block(self, body: Iterable[nodes.Node]) -> list[Pieces]:
        """What each way through these statements prints."""
        ways: list[Pieces] = [()]
        for node in body:
            added = self._statement(node)
            if len(ways) * len(added) > _MOST_WAYS and len(ways) > 1:
                ways = [_unknown(ways)]
            ways = [(*way, *more) for way in ways for more in added]
        return ways

    def _statement(self, node: nodes.Node) -> list[Pieces]:
        if isinstance(node, nodes.Output):
            parts = [self.read(part) for part in node.nodes]
            pieces = tuple(part.value for part in parts)
            self.outputs.append(self.add(node, "output", parts, printed(pieces)))
            return [pieces]
        if isinstance(node, nodes.If):
            return self._branches(node)
        if isinstance(node, nodes.For):
            return self._loop(node)
        if isinstance(node, nodes.With):
            values = [self.read(value) for value in node.values]
            with self._scope():
                for target, value in zip(node.targets, values, strict=True):
                    self._assign(target, value)
                return self.block(node.body)
        if isinstance(node, nodes.Assign):
            self._assign(node.target, self.read(node.node))
        elif isinstance(node, nodes.AssignBlock):
            self._capture(node)
        elif isinstance(node, nodes.Macro | nodes.CallBlock):
            self._macro(node)
        elif isinstance(node, nodes.Import | nodes.FromImport | nodes.Include):
            self._import(node)
        else:
            with self._scope():
                for child in node.iter_child_nodes():
                    self.read(child) if isinstance(child, nodes.Expr) else self.block([child])
        return [()] if isinstance(node, _SILENT) else [(TEXT,)]

    @contextmanager
    def _scope(self) -> Iterator[None]:
        before = self.bindings, self.guards, self.is_nested
        self.bindings, self.is_nested = dict(self.bindings), True
        yield
        self.bindings, self.guards, self.is_nested = before

    def _assign(self, target: nodes.Node, value: Expression) -> None:
        if isinstance(target, nodes.Name):
            self.bindings[target.name] = Binding(value.value, (value,))
            self.assignments.append((target.name, value))
        else:
            self._unpack(target)

    def _unpack(self, target: nodes.Node) -> None:
        """A namespace's attribute needs nothing: it is always taken to be anything."""
        self.bindings |= {name.name: _ANYTHING for name in target.find_all(nodes.Name)}

    def _branches(self, node: nodes.If) -> list[Pieces]:
        before, guards = self.bindings, self.guards
        ways: list[Pieces] = []
        ends: list[tuple[dict[str, Binding], bool]] = []
        is_reached = True
        for arm in (node, *node.elif_, None):
            self.bindings = dict(before)
            test = self.read(arm.test) if arm else None
            earlier = self.guards
            self.guards = (*earlier, (test, True)) if test else earlier
            prints = self.block(arm.body if arm else node.else_)
            is_taken = is_reached and not (test and test.value.truth is False)
            ways += prints if is_taken else []
            ends.append((self.bindings, is_taken))
            if test:
                self.guards = (*earlier, (test, False))
                is_reached = is_reached and not test.value.truth
        self.bindings, self.guards = _merged(before, ends), guards
        return ways if len(ways) <= 4 * _MOST_WAYS else [_unknown(ways)]

    def _loop(self, node: nodes.For) -> list[Pieces]:
        source = self.read(node.iter)
        with self._scope():
            if isinstance(node.target, nodes.Name):
                items = source.value.items
                is_known = items.options and not node.recursive
                self.bindings[node.target.name] = Binding(items if is_known else ANY, (source,))
            else:
                self._unpack(node.target)
            if node.test:
                self.guards = (*self.guards, (self.read(node.test), True))
            self.bindings["loop"] = _ANYTHING
            ways = self.block(node.body)
        with self._scope():
            return [_unknown(ways + self.block(node.else_))]

    def _capture(self, node: nodes.AssignBlock) -> None:
        first = len(self.outputs)
        with self._scope():
            text = union(map(printed, self.block(node.body)))
            text = self.read(node.filter).value if node.filter else text
        del self.outputs[first:]
        if isinstance(node.target, nodes.Name):
            self.bindings[node.target.name] = Binding(text)

    def _macro(self, node: nodes.Macro | nodes.CallBlock) -> None:
        if isinstance(node, nodes.CallBlock):
            self.read(node.call)
        else:
            self.bindings[node.name] = _ANYTHING
        first, assigned = len(self.outputs), self.syntax.assigned
        with self._scope():
            # It sees each name as it is when it is called, which may be after another `set`.
            for name in assigned:
                known = self.bindings.get(name)
                if known is None or assigned.count(name) > 1:
                    self.bindings[name] = (known or Binding(ANY, (), False))._replace(value=ANY)
            parameters = (*_IN_A_MACRO, *(parameter.name for parameter in node.args))
            self.bindings |= dict.fromkeys(parameters, _ANYTHING)
            for default in node.defaults:
                self.read(default)
            self.block(node.body)
        del self.outputs[first:]

    def _import(self, node: nodes.Import | nodes.FromImport | nodes.Include) -> None:
        pairs = imported(node) if isinstance(node, nodes.FromImport) else []
        if not isinstance(node.template, nodes.Const):
            self.read(node.template)
        elif not getattr(node, "ignore_missing", False):
            self.imports.append((str(node.template.value), [name for name, _ in pairs]))
        aliases = [node.target] if isinstance(node, nodes.Import) else [name for _, name in pairs]
        self.bindings |= dict.fromkeys(aliases, _ANYTHING)


_SILENT = (
    *(nodes.Assign, nodes.AssignBlock, nodes.Macro, nodes.Import, nodes.FromImport),
    *(nodes.ExprStmt, nodes.Break, nodes.Continue),
)


def _unknown(ways: list[Pieces]) -> Pieces:
    return (SPACE,) if all(is_blank(piece) for way in ways for piece in way) else (TEXT,)


def _merged(
    before: dict[str, Binding], ends: list[tuple[dict[str, Binding], bool]]
) -> dict[str, Binding]:
    """The names after an `if`, given those at the end of each branch and whether it can run."""
    merged = dict(before)
    changed = {n: None for end, _ in ends for n, bound in end.items() if bound is not before.get(n)}
    for name in changed:
        taken = [end.get(name) for end, is_taken in ends if is_taken]
        written = (d for end, _ in ends if name in end for d in end[name].definitions)
        merged[name] = Binding(
            union(binding.value for binding in taken if binding),
            tuple(dict.fromkeys(written)),
            all(binding and binding.is_certain for binding in taken),
        )
    return merged
