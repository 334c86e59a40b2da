"""Where this copy of hassay came from, as a requirement that pip can install."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from hassay.base.errors import CannotRun
from hassay.base.git import git


def own_source() -> str:
    try:
        origin = json.loads(metadata.distribution("hassay").read_text("direct_url.json") or "")
    except (metadata.PackageNotFoundError, ValueError):
        raise CannotRun(
            "this copy of hassay does not record where it came from; give --source, "
            "such as git+https://example.com/hassay.git@COMMIT"
        ) from None
    url: str = origin["url"]
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    elif "dir_info" in origin:
        url = _published(Path(url2pathname(urlsplit(url).path))) or url
    return url + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")


def requirement(source: str) -> str:
    """`source` is a URL or a path. A password in it is left out, since the file is committed."""
    source = re.sub(r"^hassay(\[\w+\])?\s*@\s*", "", source.strip())
    if "://" not in source and Path(source).exists():
        source = Path(source).resolve().as_uri()
    if not re.fullmatch(r"[a-z+]+://\S+", source):
        raise CannotRun("--source must be a path, or a URL such as git+https://HOST/hassay.git@TAG")
    return "hassay @ " + re.sub(r"(https?://)[^/]*@", r"\1", source)


def _published(folder: Path) -> str | None:
    """A clone's remote and commit, where the remote has that commit."""

    def answer(*arguments: str) -> str:
        return git(folder, *arguments).stdout.decode(errors="replace").strip()

    if not (folder / ".git").exists():
        return None
    remote = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", answer("remote", "get-url", "origin"))
    is_pushed = answer("branch", "--remotes", "--contains", "HEAD")
    if is_pushed and remote.startswith(("https://", "ssh://")):
        return f"git+{remote}@{answer('rev-parse', 'HEAD')}"
    return None
