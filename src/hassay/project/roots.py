"""Which home, if any, a path belongs to. pytest asks this everywhere, so it imports little."""

import re
from contextlib import suppress
from pathlib import Path

from hassay.ha.domains import LOGIC

_KEYS = "|".join(("default_config", *LOGIC)).encode()


def home_above(path: Path) -> Path | None:
    """The nearest folder with a hassay.toml, or with Home Assistant's configuration.yaml.

    What is linked into a home belongs to that home, wherever it is kept.
    """
    folders = (*path.absolute().parents, *path.resolve().parents)
    return next((folder.resolve() for folder in folders if _is_home(folder)), None)


def _is_home(folder: Path) -> bool:
    with suppress(OSError):
        if (folder / "hassay.toml").is_file():
            return True
        text = (folder / "configuration.yaml").read_bytes()  # other tools have one too
        return bool(re.search(rb"""(?m)^(\xef\xbb\xbf)?[ {"']*(%b)\b.*:""" % _KEYS, text))
    return False
