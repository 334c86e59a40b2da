"""`hassay check` after an edit to one file, beside Home Assistant's check_config."""

from collections import defaultdict
from itertools import count
from pathlib import Path

from homes import check_config, copied, edit
from measuring import HASSAY, VERSION, expecting, judged, measure, typical

ROUNDS = 5
TARGETS = {"0,1,2,3,4": 1, "0,2,3": 1 / 3}


def run(homes: list[Path]) -> bool:
    return all([_one(source) for source in homes])  # noqa: C419 - a miss must not end the run


def _one(source: Path) -> bool:
    costs, edits = defaultdict(list), count()
    with copied(source) as home:
        for _ in range(ROUNDS + 1):  # the first fills the caches
            for tiers in TARGETS:
                edit(home, next(edits))
                command = [*HASSAY, "check", home, "--ha-version", VERSION, "--tier", tiers]
                costs[tiers].append(expecting("Checked", measure(command)))
            costs["check_config"].append(check_config(home))
    usual = {name: typical(measured[1:]) for name, measured in costs.items()}
    times = (f"{name} {c.seconds:.2f} s" for name, c in usual.items())
    print(f"{source.name}: {'; '.join(times)}")
    peer = usual["check_config"].seconds
    verdicts = [
        judged(f"{source.name}, tiers {tiers}", usual[tiers].seconds / peer, most=most)
        for tiers, most in TARGETS.items()
    ]
    return all(verdicts)
