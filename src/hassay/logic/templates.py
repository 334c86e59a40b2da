"""What a Jinja template names, in every branch, read from its syntax tree."""

from collections.abc import Iterator
from typing import TypedDict

import jinja2
from jinja2 import nodes

from hassay.ha.domains import ENTITY_DOMAINS, ENTITY_ID, REGISTRY_ID, domain_of, names

_ENVIRONMENT = jinja2.Environment(extensions=["jinja2.ext.loopcontrols", "jinja2.ext.do"])

# What the first argument of each function, filter or test names.
_TAKES = {
    name: kind
    for kind, functions in {
        "entity": """states is_state state_attr is_state_attr has_value expand state_translated
            state_attr_translated is_hidden_entity config_entry_id entity_name""",
        "area": "area_entities area_devices",
        "floor": "floor_areas floor_entities",
        "label": "label_entities label_devices label_areas",
        "device": "device_entities",
        "entity or device": """device_attr is_device_attr device_id device_name area_id area_name
            floor_id floor_name labels closest distance""",
    }.items()
    for name in names(functions)
}
_PATTERN_TAKERS = names(
    """match search regex_match regex_search regex_replace regex_findall regex_findall_index
    startswith endswith replace split contains format removeprefix removesuffix strip lstrip
    rstrip find trim join reject rejectattr"""
)


class Analysis(TypedDict):
    error: tuple[int, str] | None  # line within the template, and message
    names: list[tuple[str, str, bool]]  # kind, name, and whether it is certainly a reference
    states: list[tuple[str, str]]  # an entity, and a state that it is compared with
    imports: list[tuple[str, list[str]]]  # a macro file, and the names taken from it
    exports: list[str]


def analyse(text: str) -> Analysis:
    result = Analysis(error=None, names=[], states=[], imports=[], exports=[])
    try:
        tree = _ENVIRONMENT.parse(text)
        _Reader(tree, result).visit(tree)
    except jinja2.TemplateSyntaxError as error:
        result["error"] = (error.lineno, error.message or "invalid template")
    except (RecursionError, ValueError):
        result["error"] = (1, "the template is too large or nested too deeply")
    return result


def _strings(node: nodes.Node | None) -> list[str]:
    """The text that an expression can be, where it is made of literals alone."""
    if isinstance(node, nodes.Const):
        return [node.value] if isinstance(node.value, str) else []
    if isinstance(node, nodes.List | nodes.Tuple):
        return [text for item in node.items for text in _strings(item)]
    if isinstance(node, nodes.CondExpr):
        return _strings(node.expr1) + _strings(node.expr2)
    return []


def _applied(node: nodes.Node) -> tuple[str, list[nodes.Expr]]:
    """The name and arguments of a call, filter, test or method, whichever way it is written."""
    if isinstance(node, nodes.Filter | nodes.Test):
        return node.name, [*([node.node] if node.node else []), *node.args]
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name):
        return node.node.name, node.args
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
        return f".{node.node.attr}", [node.node.node, *node.args]
    return "", []


def _steps(node: nodes.Node) -> Iterator[str | None]:
    """`states.light['hall'].state` as its names, from the left; None where one is computed."""
    if isinstance(node, nodes.Getattr | nodes.Getitem):
        yield from _steps(node.node)
        literal = [node.attr] if isinstance(node, nodes.Getattr) else _strings(node.arg)
        yield literal[0] if len(literal) == 1 else None
    else:
        yield node.name if isinstance(node, nodes.Name) else None


class _Reader:
    def __init__(self, tree: nodes.Template, result: Analysis) -> None:
        self._result = result
        self._local = {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
        self._local |= {macro.name for macro in tree.find_all(nodes.Macro)}
        result["exports"] += sorted(self._local)
        self._values: dict[str, list[str]] = {}
        for binding in tree.find_all((nodes.Assign, nodes.For)):
            assert isinstance(binding, nodes.Assign | nodes.For)
            source = binding.node if isinstance(binding, nodes.Assign) else binding.iter
            if isinstance(binding.target, nodes.Name):
                self._values.setdefault(binding.target.name, []).extend(_strings(source))
        # A variable that goes into a longer id holds only a part of one.
        self._fragments = {
            text
            for built in tree.find_all((nodes.Concat, nodes.Add, nodes.Mod))
            for piece in built.iter_child_nodes()
            if isinstance(piece, nodes.Name)
            for text in self._values.get(piece.name, ())
        }

    def visit(self, node: nodes.Node, guess: bool = True) -> None:
        name, arguments = _applied(node)
        is_shadowed = name in self._local and isinstance(node, nodes.Call)
        if name in _TAKES and arguments and not is_shadowed:
            self._lookup(name, arguments)
        if isinstance(node, nodes.Getattr | nodes.Getitem) and (entity := self._state_of(node)):
            self._add("entity", entity, True)
        elif isinstance(node, nodes.Compare):
            self._comparison(node)
        elif isinstance(node, nodes.Import | nodes.FromImport | nodes.Include):
            self._import(node)
            return
        elif isinstance(node, nodes.Const) and guess:
            self._guess(node.value)
        elif isinstance(node, nodes.Output):
            self._output(node)
        for child in node.iter_child_nodes():
            self.visit(child, guess and not self._is_fragment(child, node, name))

    @staticmethod
    def _is_fragment(child: nodes.Node, parent: nodes.Node, name: str) -> bool:
        """Whether literals in `child` are patterns or pieces of an id, rather than ids."""
        if isinstance(parent, nodes.Concat | nodes.Add | nodes.Mod):
            return not isinstance(child, nodes.List)
        if isinstance(parent, nodes.Compare):
            return child is parent.expr and parent.ops[0].op in ("in", "notin")
        if isinstance(parent, nodes.Getitem):
            return child is parent.arg
        if name in ("map", "sort", "groupby", "sum", "unique", "min", "max"):
            return isinstance(child, nodes.Keyword)  # attribute='sensor.name'
        if name in ("select", "selectattr") and isinstance(parent, nodes.Filter):
            words = [text for argument in parent.args for text in _strings(argument)]
            return child is not parent.node and not _PATTERN_TAKERS.isdisjoint(words)
        is_piped_list = isinstance(child, nodes.List | nodes.Filter)
        return name.lstrip(".") in _PATTERN_TAKERS and not is_piped_list

    def _add(self, kind: str, name: str, certain: bool) -> None:
        if (kind, name, certain) not in self._result["names"]:
            self._result["names"].append((kind, name, certain))

    def _guess(self, value: object) -> None:
        if isinstance(value, str) and looks_like_entity(value) and value not in self._fragments:
            self._add("entity", value, False)

    def _output(self, node: nodes.Output) -> None:
        """`{% if x %} light.a {% else %} light.b {% endif %}` gives ids as bare text."""
        if len(node.nodes) == 1 and isinstance(data := node.nodes[0], nodes.TemplateData):
            self._guess(data.data.strip())

    def _literals(self, node: nodes.Node) -> list[str]:
        return self._values.get(node.name, []) if isinstance(node, nodes.Name) else _strings(node)

    def _lookup(self, function: str, arguments: list[nodes.Expr]) -> None:
        kind = _TAKES[function]
        named = arguments if function in ("expand", "closest", "distance") else arguments[:1]
        for text in (text for argument in named for text in self._literals(argument)):
            is_entity = ENTITY_ID.fullmatch(text.lower())
            if kind == "entity" and (is_entity or isinstance(arguments[0], nodes.Const)):
                if text and text not in self._fragments:
                    self._add("entity", text.lower(), True)
            elif kind == "entity or device":
                if is_entity and domain_of(text) in ENTITY_DOMAINS:
                    self._add("entity", text.lower(), True)
                elif REGISTRY_ID.fullmatch(text):
                    self._add("device", text, True)
            elif kind != "entity" and text:
                self._add(kind, text, True)
        if function == "is_state" and len(arguments) > 1:
            self._compare(_strings(arguments[0]), arguments[1])

    def _state_of(self, node: nodes.Node) -> str | None:
        """The entity in `states.light.hall` or `states['light.hall']`."""
        root, *steps = _steps(node)
        if root != "states" or root in self._local or not steps or steps[0] is None:
            return None
        if "." in steps[0]:
            return steps[0].lower()
        return f"{steps[0]}.{steps[1]}".lower() if len(steps) > 1 and steps[1] else None

    def _comparison(self, node: nodes.Compare) -> None:
        operator, other = node.ops[0].op, node.ops[0].expr
        is_list = isinstance(other, nodes.List | nodes.Tuple)
        if operator not in ("eq", "ne") and not (operator in ("in", "notin") and is_list):
            return
        for state, value in ((node.expr, other), (other, node.expr)):
            name, arguments = _applied(state)
            if name == "states" and len(arguments) == 1:
                self._compare(_strings(arguments[0]), value)
            elif list(_steps(state))[3:] == ["state"] and (entity := self._state_of(state)):
                self._compare([entity], value)

    def _compare(self, entities: list[str], value: nodes.Node) -> None:
        # A list often holds spare spellings ('on', 'true', 'open'); a lone value is meant.
        if len(states := _strings(value)) == 1 and len(entities) == 1:
            self._result["states"].append((entities[0].lower(), states[0]))

    def _import(self, node: nodes.Import | nodes.FromImport | nodes.Include) -> None:
        pairs = node.names if isinstance(node, nodes.FromImport) else []
        pairs = [(name, name) if isinstance(name, str) else name for name in pairs]
        self._result["exports"] += [pair[1] for pair in pairs]
        if isinstance(node.template, nodes.Const) and not getattr(node, "ignore_missing", False):
            self._result["imports"].append((str(node.template.value), [pair[0] for pair in pairs]))


def looks_like_entity(text: str) -> bool:
    """Whether text with no other clue is probably a whole entity id."""
    return (
        bool(ENTITY_ID.fullmatch(text))
        and domain_of(text) in ENTITY_DOMAINS
        and not text.endswith("_")
        and text.partition(".")[2] not in _FILE_ENDINGS
    )


_FILE_ENDINGS = names(
    "css csv gif html jinja jpeg jpg js json log mp3 mp4 png py sh svg txt wav webp yaml"
)
