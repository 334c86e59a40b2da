"""Takes a stored dashboard into the repository, as the file that a deploy sends back."""

from pathlib import Path, PurePosixPath
from typing import Any

from hassay.base.errors import CannotRun
from hassay.base.files import read_text, write_whole
from hassay.base.wording import some
from hassay.dashboards.lovelace.loading import file_text
from hassay.privacy.masking import mask_data
from hassay.project.settings import SETTINGS_FILE, Settings, matching


def pull(
    root: Path, settings: Settings, dashboards: list[dict[str, Any]], name: str, keep_private: bool
) -> str:
    """Gives the line to tell the user."""
    dashboard = _named(dashboards, name)
    url_path, config = dashboard["url_path"], dashboard["config"]
    file = _file_for(root, settings, url_path)
    if not keep_private and mask_data(config) != config:
        raise CannotRun(
            f"/{url_path} holds a password, a token or a place, which would then be in {file}; "
            "remove it from the dashboard, or give --keep-private"
        )
    text = file_text(file, config)
    if not (root / file).exists():
        write_whole(root / file, text)
        return f"Wrote {file}. Commit it, and `hassay deploy` keeps /{url_path} as the file has it"
    if read_text(root / file, file) != text:
        raise CannotRun(f"{file} is already the file for /{url_path}; delete it to take the home's")
    return f"{file} is as the home has it"


def _named(dashboards: list[dict[str, Any]], name: str) -> dict[str, Any]:
    by_path = [one for one in dashboards if one["url_path"] == name.strip("/")]
    found = by_path or [one for one in dashboards if one["title"].casefold() == name.casefold()]
    if len(found) == 1:
        return found[0]
    listed = some((f"{d['url_path']} ({d['title']})" for d in found or dashboards), 20)
    why = "several dashboards are" if found else "no stored dashboard is"
    raise CannotRun(f"{why} called {name}" + f"; give one of {listed}" * bool(listed))


def _file_for(root: Path, settings: Settings, url_path: str) -> str:
    patterns = settings.paths.lovelace
    present = (p.relative_to(root).as_posix() for one in patterns for p in matching(root, one))
    new = (
        str(PurePosixPath(one.replace("**/", "").replace("*", url_path.replace("/", "-"), 1)))
        for one in patterns
    )
    for name in (*present, *settings.deploy.dashboards, *new):
        if settings.dashboard_path(name) == url_path and "*" not in name:
            return name
    raise CannotRun(
        f"no file of paths.lovelace would be deployed to /{url_path}; in {SETTINGS_FILE}, write "
        f'"lovelace/NAME.json" = "{url_path}" under [deploy.dashboards]'
    )
