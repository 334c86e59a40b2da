"""A Lovelace file that is no dashboard, or whose views or cards cannot be found.

A dashboard has a list of `views`, or a `strategy` that makes them. In any other file nothing
can be checked, and Home Assistant shows an error or an empty page. A dashboard whose list of
views is empty is a warning.
"""

from collections.abc import Iterator

from hassay.base.wording import slip_of
from hassay.dashboards.lovelace.cards import layout_of
from hassay.rules import Problem, Project, rule
from hassay.source.nodes import Kind, Node


@rule("lovelace-dashboard", tier=3)
def check(project: Project) -> Iterator[Problem]:
    for dashboard in project.dashboards:
        if dashboard.kind is Kind.BROKEN or dashboard["strategy"]["type"].text:
            continue
        views = dashboard["views"]
        if views.value is None and views.kind is not Kind.BROKEN:
            yield Problem(
                dashboard,
                "this is not a dashboard: it has no `views` and no `strategy`",
                "add a list of `views`, or leave the file out of paths.lovelace",
            )
        elif views.value == []:
            yield Problem(views, "the dashboard has no views", "add a view", "warning")
        layout = layout_of(dashboard)
        for key, node in layout.not_lists:
            yield Problem(node, f"`{key}` must be a list", "make each entry an item of a list")
        for piece in layout.pieces:
            if piece.role in ("view", "section") and piece.is_built_in:
                yield from _misspelt_keys(piece.node)


def _misspelt_keys(holder: Node) -> Iterator[Problem]:
    """The frontend ignores such a key, and with it every card below."""
    lacking = [key for key in ("cards", "sections", "badges") if key not in holder]
    for key, _ in holder.items():
        if meant := slip_of(str(key), lacking):
            message = f"nothing under `{key}` is shown"
            yield Problem(holder.key(key), message, f"did you mean {meant}?")
