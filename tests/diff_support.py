"""Two versions of a home with no snapshot, from one description."""

import re

from hassay.client.engines import Engines
from hassay.diff.run import Options, compare
from hassay.project.project import Project
from support import LATEST, write

_EITHER = re.compile(r"«(.*?)¦(.*?)»", re.S)


def version(files, side):
    """`«old¦new»` marks what differs."""
    return {name: _EITHER.sub(lambda match: match[side + 1], text) for name, text in files.items()}


def projects(folder, files):
    return [Project(write(folder / f"side{n}", version(files, n)), LATEST) for n in (0, 1)]


def compared(pool, folder, files, **options):
    base, head = projects(folder, files)
    with Engines(base, pool) as old, Engines(head, pool) as new:
        return compare(old, new, Options(**options))


def sentences(report):
    found = {}
    for effect in report.effects:
        found.setdefault(effect.name, []).append(effect.sentence.partition(" (and in ")[0])
    return found
