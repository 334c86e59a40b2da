"""Finds an operator or a filter that is written outside a template's braces."""

import re

from hassay.logic.steps import Call
from hassay.logic.templates import Expression
from hassay.rules.analysis.sites import Site

_LOGIC = re.compile(
    r"\s*(and|or|not|and not|or not)\s*|\s*(==|!=|<=?|>=?|and |or |in |is ).*", re.S
)
_SUM = re.compile(r"[\s()]*([*/]|[+-]\s)[\s\d.()*/+-]*")
_FILTER = re.compile(
    r"\s*\|\s*(abs|default|float|int|lower|round|timestamp_custom|upper)\b(\(|\s*$)"
)


def operator_outside(site: Site) -> Expression | None:
    for output in site.template.outputs:
        pieces = output.operands if output.is_reached else []
        for index, piece in enumerate(pieces):
            if piece.kind != "text" or len(pieces) == 1:
                continue
            if site.use in ("condition", "switch", "wait") and _LOGIC.fullmatch(piece.name):
                return piece
            is_sum = bool(_SUM.fullmatch(piece.name)) and _wants_a_number(site)
            if index and (is_sum or _FILTER.match(piece.name)):
                return piece
    return None


def _wants_a_number(site: Site) -> bool:
    if not isinstance(call := site.part, Call):
        return site.use != "value"
    described = site.entities.facts.action(call.name)
    keys = (key for key, node in call.data.items() if node is site.node)
    fields = (described.fields.get(key) for key in keys) if described else ()
    return any(f and f.selector and f.selector.kind == "number" for f in fields)
