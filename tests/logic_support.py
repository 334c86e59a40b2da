"""Random templates and scripts, and Home Assistant's own answers about them."""

import json
import subprocess
from pathlib import Path

import jinja2

from hassay.environments.environment import Environment
from hassay.logic.routines import find_routines
from hassay.logic.templates.values import Type
from hassay.source.configuration import Configuration
from hassay.source.nodes import Location, Node
from realhome import Network

NAMES = ("a", "b", "c")
LITERALS = ("0", "1", "2.5", "''", "'x'", "'7'", "true", "false", "none", "[]", "[1, 'x']")


def node_of(data):
    if isinstance(data, dict):
        data = {key: node_of(value) for key, value in data.items()}
    elif isinstance(data, list):
        data = list(map(node_of, data))
    return Node(data, Location("configuration.yaml"))


def automation(**body):
    return find_routines(Configuration(node_of({"automation": [body]})))[0]


def script(*sequence, **body):
    configuration = {"script": {"it": {"sequence": list(sequence), **body}}}
    return find_routines(Configuration(node_of(configuration)))[0]


def ask_home_assistant(version, **questions):
    command = [Environment(version).python, "-I", Path(__file__).parent / "logic" / "oracle.py"]
    with Network().entered():
        done = subprocess.run(command, input=json.dumps(questions), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout)


def allows(value, real):
    """Whether a value that was really given is among those that the model gave."""
    kinds = {
        str: Type.TEXT,
        int: Type.NUMBER,
        float: Type.NUMBER,
        list: Type.LIST,
        tuple: Type.LIST,
        dict: Type.MAPPING,
    }
    return any(
        repr(option.constant) == repr(real)
        if option.is_constant
        else option.type in (Type.ANY, kinds.get(type(real)))
        for option in value.options
    )


def expression(chance, leaves, forms, depth):
    """Each `X` in one of `forms` becomes a smaller expression."""
    if not depth or chance.random() < 0.2:
        return chance.choice(leaves)
    first, *rest = chance.choice(forms).split("X")
    inner = (expression(chance, leaves, forms, depth - 1) for _ in rest)
    return first + "".join(
        (text if text in leaves and "|" not in text else f"({text})") + piece
        for text, piece in zip(inner, rest, strict=True)
    )


JINJA_FORMS = (
    *(f"X {sign} X" for sign in ("+", "-", "*", "/", "//", "%", "~", "==", "!=", "<", ">=", "in")),
    *("X and X", "X or X"),
    *("not X", "-X", "X if X else X", "X if X", "X < X <= X", "X not in X", "[X, X]", "(X, X,)"),
    *("{'k': X}", "{'k': X}.k", "{'k': X}.get('j', X)", "X[0]", "X[X]", "X[1:]", "X.missing"),
    *("X | default(X)", "X | default(X, true)", "X | length", "X | string | upper", "X | list"),
    *("X | first", "X is defined", "X is not none", "X is string", "X is eq(X)", "X is number"),
    *("X is true", "X.upper()", "X.split('x')", "X | trim", "X | join(X)", "X | select | list"),
)


def statements(chance, depth=2):
    def value():
        return expression(chance, (*NAMES * 3, *LITERALS), JINJA_FORMS, chance.choice((0, 1, 1, 2)))

    def one():
        name = chance.choice(NAMES)
        forms = ["{{ V }}", "{{- V -}}", " ", "x", "{% set N = V %}", "{%- set N = V %}\n"]
        forms += [
            "{% if (V) %}B{% endif %}",
            "{% if (V) %}B{% elif (V) %}B{% else %}B{% endif %}",
            "{% for N in [V, V] %}B{% endfor %}",
            "{% for N in (V) if (V) %}B{% else %}B{% endfor %}",
            "{% with N = V %}B{% endwith %}",
            "{% set N %}B{% endset %}",
            "{% macro m(N) %}B{% endmacro %}B{{ m(V) }}",
        ] * bool(depth)
        fill = {"V": value, "N": lambda: name, "B": lambda: statements(chance, depth - 1)}
        return "".join(fill[mark]() if mark in fill else mark for mark in chance.choice(forms))

    return "".join(one() for _ in range(chance.randint(1, 3)))


JINJA = jinja2.Environment()
