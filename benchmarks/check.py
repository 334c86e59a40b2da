"""`hassay check` after an edit to one automation, beside Home Assistant's check_config.

Each home is checked once, to fill the caches. Every timed run then follows another real change.
"""

import math
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from homes import check_config, copied, edits_to
from measuring import HASSAY, VERSION, expecting, measure, typical
from scale import largest, multiply
from targets import CHECK, STATIC

from hassay.project.project import Project

ROUNDS = 3
AUTOMATIONS = 400
# Each row's tiers and target, and what shows that a run did its work.
ROWS = {
    "every tier": ("0,1,2,3,4", CHECK, "Rehearsed"),
    "static tiers": ("0,2,3", STATIC, "Checked"),
}


def run(homes: list[Path]) -> bool:
    verdicts = [_one(source.name, source) for source in homes]
    with copied(largest(homes)) as original, TemporaryDirectory() as folder:
        each = sum(routine.domain == "automation" for routine in Project(original).routines)
        multiply(original, Path(folder), copies := math.ceil(AUTOMATIONS / each))
        verdicts.append(_one(f"{copies * each} automations", Path(folder)))
    return all(verdicts)


def _one(name: str, source: Path) -> bool:
    costs = defaultdict(list)
    with ExitStack() as stack:
        # A copy for each row, or each would see the other's edits too.
        homes = {row: stack.enter_context(copied(source)) for row in ROWS}
        for edit in [None, *edits_to(source, ROUNDS)]:
            for row, (tiers, _, sign) in ROWS.items():
                if edit:
                    edit(homes[row])
                command = [*HASSAY, "check", homes[row], "--ha-version", VERSION, "--tier", tiers]
                costs[row].append(expecting(sign, measure(command)))
            if edit:
                costs["check_config"].append(check_config(homes["every tier"]))
    usual = {row: typical(measured[-ROUNDS:]) for row, measured in costs.items()}
    usual["a first run"] = costs["every tier"][0]
    times = (
        f"{row} {c.seconds:.2f} s ({c.processor:.2f} of processor)" for row, c in usual.items()
    )
    print(f"{name}: {'; '.join(times)}")
    peer = usual["check_config"].seconds
    verdicts = [
        target.judge(f"{name}, {row}", usual[row].seconds / peer)
        for row, (_, target, _) in ROWS.items()
    ]
    return all(verdicts)
