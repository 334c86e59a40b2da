"""A card, view, section, badge, row, element or feature whose type the frontend lacks.

Home Assistant saves any dashboard, and shows a configuration error in the card's place. A
card from HACS needs `custom:` before its name; which of those are installed is not checked.

The built-in types are those of Home Assistant 2026.12. On a later or unpinned version, and
inside a custom card, an unknown type is a warning, unless it is one keystroke from a known one.
"""

import re
from collections.abc import Iterator

from hassay.base.wording import did_you_mean, slip_of, some
from hassay.dashboards.lovelace.card_types import ADDED_SINCE_EARLIER, BUILT_IN, EARLIER, LISTED_FOR
from hassay.dashboards.lovelace.cards import Card, Certainty, has_placeholder, layout_of
from hassay.rules import Problem, Project, rule
from hassay.source.nodes import Kind

_CUSTOM = re.compile(r"custom:\S+")


@rule("card-type", tier=3)
def check(project: Project) -> Iterator[Problem]:
    written = re.match(r"(\d+)\.(\d+)", project.ha_version or "")
    release = (int(written[1]), int(written[2])) if written else None
    for dashboard in project.dashboards:
        for piece in layout_of(dashboard).pieces:
            if problem := _problem(piece, release):
                yield problem


def _problem(piece: Card, release: tuple[int, int] | None) -> Problem | None:
    node, role, written = piece.node, piece.role, piece.node["type"]
    is_direct = piece.certainty is Certainty.DIRECT
    if written.kind not in (Kind.WRITTEN, Kind.ABSENT) or has_placeholder(node):
        return None
    if not node.is_mapping or not piece.type:
        return _untyped(piece) if is_direct else None
    if _CUSTOM.fullmatch(piece.type) or has_placeholder(written):
        return None
    if piece.is_built_in:
        if release and release <= EARLIER and piece.type in ADDED_SINCE_EARLIER.get(role, ()):
            message = f"Home Assistant {release[0]}.{release[1]} has no {piece.type} {role} yet"
            return Problem(written, message, "use another type until the home is upgraded")
        return None
    slip = slip_of(piece.type, BUILT_IN[role])
    if not slip and (piece.certainty is Certainty.SPARE or (written.is_template and not is_direct)):
        return None
    prefix, colon, name = piece.type.partition(":")
    if colon:
        hint = f"write custom:{name.strip() or 'name-of-the-card'}"
    elif slip:
        hint = f"did you mean {slip}?"
    elif role in ("view", "section"):
        hint = f"use one of {some(sorted(BUILT_IN[role]))}"
    else:
        hint = did_you_mean(prefix, BUILT_IN[role]) or f"if it is installed, write custom:{prefix}"
    is_certain = slip or colon or (is_direct and release and release <= LISTED_FOR)
    message = f"there is no {role} type called {piece.type}"
    return Problem(written, message, hint, severity=None if is_certain else "warning")


def _untyped(piece: Card) -> Problem:
    if not piece.node.is_mapping:
        message = f"a {piece.role} must be a mapping of options"
        return Problem(piece.node, message, "check the indentation, and what is included here")
    needed = "`entity` or `type`" if piece.role == "row" else "`type`"
    return Problem(piece.node, f"the {piece.role} has no type", f"add {needed}")
