"""A markdown card whose Jinja does not parse.

Home Assistant renders the content only when someone opens the dashboard, and then shows the
error in place of the text.
"""

from collections.abc import Iterator

from hassay.dashboards.lovelace.cards import layout_of
from hassay.rules import Problem, Project, rule


@rule("markdown-template", tier=3)
def check(project: Project) -> Iterator[Problem]:
    templates = project.references.templates
    for dashboard in project.dashboards:
        for piece in layout_of(dashboard).pieces:
            content = piece.node["content"]
            if piece.type != "markdown" or content not in templates:
                continue
            if error := templates[content]["error"]:
                place = content.location
                # Only a literal block keeps the template's lines as they are in the file.
                if project.sources.line(place.file, place.line)[place.column - 1 :].startswith("|"):
                    place = place._replace(line=place.line + error[0], column=1)
                yield Problem(place, f"invalid template: {error[1]}", "correct the Jinja syntax")
