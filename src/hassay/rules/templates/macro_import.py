"""A macro file that does not parse, or an import that it cannot satisfy.

Home Assistant resolves imports from `custom_templates` only when the template runs. A file
that resembles none in the repository is a warning, because HACS installs some on the live
host alone. One that git ignores is skipped.
"""

from collections.abc import Iterator

from hassay.base.wording import did_you_mean, nearest
from hassay.rules import Problem, Project, Skip, rule
from hassay.source.git_ignore import GIT_IGNORES_IT


@rule("macro-import", tier=0)
def check(project: Project) -> Iterator[Problem | Skip]:
    templates = project.references.templates
    for macro in project.macros.values():
        if error := templates[macro]["error"]:
            place = macro.location._replace(line=error[0])
            yield Problem(place, f"invalid template: {error[1]}", "correct the Jinja syntax")
    for node, analysis in templates.items():
        for file, wanted in analysis["imports"]:
            if file not in project.macros:
                if project.loader.is_kept_out_of_git(project.folder / "custom_templates" / file):
                    yield Skip(f"custom_templates/{file}", GIT_IGNORES_IT)
                    continue
                meant = nearest(file, project.macros, cutoff=0.85)
                yield Problem(
                    node,
                    f"custom_templates/{file} does not exist",
                    f"did you mean {meant}?" if meant else "commit the file",
                    severity=None if meant else "warning",
                    subject=file,
                    cause=file,
                )
                continue
            offered = templates[project.macros[file]]
            for name in wanted:
                if name not in offered["exports"] and not offered["error"]:
                    hint = did_you_mean(name, offered["exports"]) or f"define it in {file}"
                    yield Problem(node, f"{file} has no macro called {name}", hint, subject=name)
