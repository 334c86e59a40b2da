"""An allowlist entry that is no longer needed.

The entity now exists, or nothing uses it. Left there, it would hide the entity's removal or a
later use by mistake.
"""

from collections.abc import Iterator

from hassay.rules import Problem, Project, rule
from hassay.rules.unread import has_unread_files
from hassay.source.nodes import Location


@rule("stale-allowlist", tier=3, severity="warning", impact="housekeeping")
def check(project: Project) -> Iterator[Problem]:
    used = {reference.name for reference in project.references}
    for name, line in project.allowed.items():
        place = Location(project.settings.paths.allowlist, line)
        if name in project.inventory.entities:
            yield Problem(place, f"{name} is allowlisted, but now exists", "remove the line")
        elif name not in used and not has_unread_files(project):
            yield Problem(place, f"{name} is allowlisted, but nothing uses it", "remove the line")
