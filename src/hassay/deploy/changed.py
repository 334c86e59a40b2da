"""Which parts a range of commits touches, for CI to skip the others."""

from collections.abc import Collection

from hassay.deploy.checkout.payload import Payload, matches
from hassay.deploy.checkout.staging import staged
from hassay.deploy.grafana.deployment import grafana_files
from hassay.deploy.lovelace import dashboard_files
from hassay.deploy.session import PARTS, Session
from hassay.project.settings import SETTINGS_FILE


def changed_parts(session: Session, revisions: Collection[str]) -> dict[str, bool]:
    """The target is at one of `revisions`. With one that git does not know, all have changed."""
    repository = session.repository
    commits = [repository.resolve(revision) for revision in revisions]
    changed = {name for commit in commits if commit for name in repository.changed_since(commit)}
    with staged(repository, session.settings) as stage:
        project, payload = stage.project, Payload(stage.project)
        dashboards = set(dashboard_files(project, payload).values())
        # A YAML dashboard is also made of the files that it includes.
        tops = (top for top in project.dashboards if top.location.file in dashboards)
        members = {
            "ha": {file.name for file in payload.files.values()},
            "lovelace": {node.location.file for top in tops for node in top.walk()},
            "grafana": {file.name for file in grafana_files(project).values()},
        }
        # A dashboard can begin to show a picture that has not changed, and was never sent.
        if any("lovelace" in domains for domains in payload.named_by.values()):
            members["ha"] |= members["lovelace"]
        for names in members.values():  # git sees a change where a link leads
            names |= {project.sources.name((stage.root / name).resolve()) for name in names}
    everything = None in commits or SETTINGS_FILE in changed
    # What a deleted file or a submodule belonged to cannot be told from what is left.
    gone = {name for name in changed if not (repository.root / name).is_file()}
    paths = session.settings.paths
    members["grafana"] |= _matching(gone, paths.grafana)
    others = [*paths.grafana, *paths.lovelace, f"{paths.tests}/*", ".github/*", "*.md"]
    members["ha"] |= gone - _matching(gone, others)
    if not session.deploy.grafana.folder:
        members["grafana"] = set()
    return {p: bool(members[p] if everything else members[p] & changed) for p in PARTS}


def _matching(names: set[str], patterns: list[str]) -> set[str]:
    return {name for name in names if any(matches(name, pattern) for pattern in patterns)}
