"""A `tap_action`, `hold_action` or `double_tap_action` that cannot do anything.

The card looks right, and nothing happens when it is pressed. The kind of action must be one
that the frontend has, with the option that it needs: `perform_action`, `navigation_path` or
`url_path`. Custom cards add kinds and defaults of their own, so in those only a likely slip is
reported, as a warning.
"""

from collections.abc import Iterator

from hassay.base.wording import did_you_mean, slip_of
from hassay.dashboards.lovelace.cards import Certainty, Use, has_placeholder, layout_of
from hassay.dashboards.lovelace.references import CALLS
from hassay.ha.domains import ENTITY_ID
from hassay.rules import Problem, Project, rule
from hassay.source.nodes import Kind, Node

# The options that each kind needs one of.
_NEEDS: dict[str, tuple[str, ...]] = {
    "more-info": (),
    "toggle": (),
    "perform-action": ("perform_action", "service"),
    "navigate": ("navigation_path",),
    "url": ("url_path",),
    "assist": (),
    "none": (),
    "fire-dom-event": (),
    "call-service": ("perform_action", "service"),
}
_CHOICES = "use one of " + ", ".join(kind for kind in _NEEDS if kind != "call-service")


@rule("card-action", tier=3)
def check(project: Project) -> Iterator[Problem]:
    for dashboard in project.dashboards:
        layout = layout_of(dashboard)
        for use in layout.actions:
            yield from _of_built_in(use) if use.is_built_in else _of_custom(use.node["action"])
        for use in layout.calls:
            yield from _malformed(use.node.first("action", "service"), use)


def _of_custom(kind: Node) -> Iterator[Problem]:
    if kind.text not in _NEEDS and (meant := slip_of(kind.text, _NEEDS)):
        message = f"there is no card action called {kind.text}"
        yield Problem(kind, message, f"did you mean {meant}?", "warning")


def _of_built_in(use: Use) -> Iterator[Problem]:
    node, kind = use.node, use.node["action"]
    if node.value in (None, "none") or _is_filled_in(node, use) or _is_filled_in(kind, use):
        return
    if not kind.text:
        hint = f"write `action: {node.text}` under it" if node.text in _NEEDS else _CHOICES
        yield Problem(node, "the card action has no `action`, so it does nothing", hint)
    elif kind.text not in _NEEDS:
        if ENTITY_ID.fullmatch(kind.text):
            hint = f"write `action: perform-action` and `perform_action: {kind.text}`"
        else:
            hint = did_you_mean(kind.text, _NEEDS) or _CHOICES
        yield Problem(kind, f"there is no card action called {kind.text}", hint)
    elif options := _NEEDS[kind.text]:
        given = node.first(*options)
        if not given.value and not _is_filled_in(given, use):
            yield Problem(kind, f"{kind.text} needs `{options[0]}`", f"add `{options[0]}`")
        elif kind.text in CALLS:
            yield from _malformed(given, use)


def _malformed(action: Node, use: Use) -> Iterator[Problem]:
    if not _is_filled_in(action, use) and not ENTITY_ID.fullmatch(action.text.lower()):
        shown = action.text or "this"
        hint = "write the domain and the action, such as light.turn_on"
        yield Problem(action, f"{shown} is not the name of an action", hint)


def _is_filled_in(node: Node, use: Use) -> bool:
    """Whether the frontend will get something other than what is written here."""
    if node.kind not in (Kind.WRITTEN, Kind.ABSENT) or has_placeholder(node):
        return True
    return node.is_template and use.certainty is not Certainty.DIRECT
