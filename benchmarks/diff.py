"""`hassay diff` on a change to one automation, against check_config, in processor time."""

import re
import subprocess
from pathlib import Path

from homes import check_config, copied
from measuring import HASSAY, VERSION, expecting, judged, measure

from hassay.logic.conditions import StateCondition
from hassay.project.project import Project


def run(homes: list[Path]) -> bool:
    verdicts = []
    for source in homes:
        with copied(source) as home:
            for command in ("init -q", "add -A", "-c user.name=a -c user.email=a@a commit -qm a"):
                subprocess.run(["git", *command.split()], cwd=home, check=True)
            if not _invert_a_condition(home):
                print(f"{source.name}: it has no automation with a condition on `on`")
                continue
            own = expecting("Compared", measure([*HASSAY, "diff", home, "--ha-version", VERSION]))
            peer = check_config(home)
        print(f"{source.name}: {own.processor:.1f} s against {peer.processor:.1f} s\n{own.output}")
        verdicts.append(judged(source.name, own.processor / peer.processor, most=3))
    return all(verdicts)


def _invert_a_condition(home: Path) -> bool:
    automations = (r for r in Project(home).routines if r.domain == "automation")
    conditions = (c for r in automations if r.body is r.source for c in r.find(StateCondition))
    for node in (one.node for c in conditions for one in c.expected if one.value == "on"):
        path = home / node.location.file
        lines = path.read_text().split("\n")
        lines[node.location.line - 1] = re.sub(r"\bon\b", "off", lines[node.location.line - 1])
        path.write_text("\n".join(lines))
        return True
    return False
