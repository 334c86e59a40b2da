"""Which home, if any, a path belongs to. pytest asks this everywhere, so it imports little."""

import re
from contextlib import suppress
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.wording import some
from hassay.ha.domains import LOGIC

_KEYS = "|".join(("default_config", *LOGIC)).encode()
# What these hold is an example, a copy or another program's, and never the home.
_PASSED_OVER = re.compile(r"(?i)\..*|tests?|fixtures|examples?|node_modules|zigbee2mqtt.*|z2m.*")


def home_above(path: Path) -> Path | None:
    """The nearest folder with a hassay.toml, or with Home Assistant's configuration.yaml.

    What is linked into a home belongs to that home, wherever it is kept.
    """
    folders = (*path.absolute().parents, *path.resolve().parents)
    return next((folder.resolve() for folder in folders if _is_home(folder)), None)


def configuration_below(root: Path) -> str | None:
    """The subfolder with configuration.yaml, down to three deep, where `root` itself has none."""
    level = [] if (root / "configuration.yaml").exists() else [root]
    for _ in range(3):
        level = [one for folder in level for one in _subfolders(folder)]
        found = [folder for folder in level if _has_configuration(folder)]
        live = [folder for folder in found if (folder / ".storage").is_dir()]
        if below := sorted(folder.relative_to(root).as_posix() for folder in live or found):
            if len(below) > 1:
                raise CannotRun(
                    f"{root}: {some(below)} each hold a configuration.yaml; "
                    "name one of these folders, or set paths.config in hassay.toml"
                )
            return below[0]
    return None


def _subfolders(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [p for p in folder.iterdir() if not _PASSED_OVER.fullmatch(p.name) and p.is_dir()]
    return []


def _is_home(folder: Path) -> bool:
    with suppress(OSError):
        if (folder / "hassay.toml").is_file():
            return True
    return _has_configuration(folder)


def _has_configuration(folder: Path) -> bool:
    with suppress(OSError):
        text = (folder / "configuration.yaml").read_bytes()  # other tools have one too
        return bool(re.search(rb"""(?m)^(\xef\xbb\xbf)?[ {"']*(%b)\b.*:""" % _KEYS, text))
    return False
