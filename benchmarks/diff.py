"""`hassay diff` on a change to one automation: against check_config, and in ten times the home.

Each home gets two changes, one after the other. The ratios are by the clock.
"""

import re
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from homes import check_config, copied
from measuring import HASSAY, VERSION, Cost, expecting, measure
from scale import COPIES, largest, multiply
from targets import DIFF, TENFOLD

from hassay.logic.conditions import StateCondition
from hassay.project.project import Project
from hassay.source.nodes import Location


def run(homes: list[Path]) -> bool:
    verdicts = []
    for source in homes:
        with copied(source) as home:
            if not (costs := _diffs(home)):
                print(f"{source.name}: it has too few conditions on `on`")
                continue
            peer = check_config(home)
        spent = (f"{c.seconds:.1f} s ({c.processor:.1f} of processor)" for c in (*costs, peer))
        print(f"{source.name}: {{}} and {{}}, against {{}}".format(*spent))
        verdicts += [DIFF.judge(source.name, cost.seconds / peer.seconds) for cost in costs]
    return all([*verdicts, _scales(largest(homes))])


def _scales(source: Path) -> bool:
    costs = []
    for copies in (1, COPIES):
        with copied(source) as original, TemporaryDirectory() as folder:
            multiply(original, Path(folder), copies)
            costs.append(_diffs(Path(folder)))
    verdicts = []
    for when, small, large in zip(("the first change", "the second"), *costs, strict=True):
        print(f"{when}: {large.seconds:.1f} s against {small.seconds:.1f} s")
        ratio = large.seconds / small.seconds
        verdicts.append(TENFOLD["diff"].judge(f"{source.name} ten times, {when}", ratio))
    return all(verdicts)


def _diffs(home: Path) -> list[Cost]:
    """Of two changes, each of which turns one condition round."""
    for command in ("init -q", "add -A", "-c user.name=a -c user.email=a@a commit -qm a"):
        subprocess.run(["git", *command.split()], cwd=home, check=True)
    places, costs = list(islice(_conditions_on_on(home), 2)), []
    for place in reversed(places) if len(places) == 2 else ():
        path = home / place.file
        lines = (before := path.read_text()).split("\n")
        lines[place.line - 1] = re.sub(r"\bon\b", "off", lines[place.line - 1])
        path.write_text("\n".join(lines))
        command = [*HASSAY, "diff", home, "--ha-version", VERSION]
        costs.append(expecting(" situation", measure(command)))
        path.write_text(before)
    return costs


def _conditions_on_on(home: Path) -> Iterator[Location]:
    automations = (r for r in Project(home).routines if r.domain == "automation")
    conditions = (c for r in automations if r.body is r.source for c in r.find(StateCondition))
    return (one.node.location for c in conditions for one in c.expected if one.value == "on")
