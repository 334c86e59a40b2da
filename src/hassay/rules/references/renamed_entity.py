"""An entity's former id, where nothing would raise an error.

After a rename, a Grafana panel gets no new points, the recorder stops leaving the entity out, and
a link to a camera's picture leads nowhere. This also looks in tests, `python_scripts`,
`hassay.toml` and a card's JavaScript. `hassay check --fix` writes the new id.

A time-series database keeps the older points under the former id. To show those too, name both
ids in the panel's queries; such a panel is not reported.
"""

from collections.abc import Iterator

from hassay.rules import Problem, Project, rule
from hassay.rules.analysis.former_ids import renamings
from hassay.rules.existence import missing_entity


@rule("renamed-entity", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for renaming in renamings(project):
        old, new = renaming.old, renaming.new
        references = (one for one in project.references.of("entity") if one.name == old)
        reported = {one.node for one in references if any(missing_entity(project, one))}
        for use in renaming.uses:
            if use.node not in reported:
                written = old if old in use.node.text.lower() else old.partition(".")[2]
                message = f"{old} was renamed to {new}"
                yield Problem(use.node, message, f"use {new}", subject=written, cause=old)
