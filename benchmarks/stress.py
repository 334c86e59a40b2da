"""`hassay stress`: what it triggers and finds, against check_config, and in ten times the home.

The ratios are by the clock, with an engine a core as by default. Processor time is printed too.
"""

import json
import random
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from homes import check_config, copied
from measuring import HASSAY, VERSION, Cost, expecting, measure, typical
from scale import COPIES, multiply
from targets import STRESS, TENFOLD, judged

from hassay.project.project import Project

SAMPLE = 30


def run(homes: list[Path]) -> bool:
    triggered, total, findings, verdicts, costs = 0, 0, [], [], {}
    for source in homes:
        if not any(routine.domain == "automation" for routine in Project(source).routines):
            print(f"{source.name}: it has no automation")
            continue
        with copied(source) as home:
            peer = typical([check_config(home) for _ in range(3)])
            cost, report = _stress(home)
        numbers = re.search(r"Triggered ([\d,]+) of ([\d,]+)", cost.output).groups()
        own, of = (int(number.replace(",", "")) for number in numbers)
        triggered, total, costs[source] = triggered + own, total + of, cost.seconds
        findings += [(source.name, finding) for finding in report["findings"]]
        rules = Counter(finding["rule"] for finding in report["findings"])
        print(f"{source.name}: {own} of {of} triggered; {dict(rules)}")
        spent = (f"{c.seconds:.1f} s ({c.processor:.1f} of processor)" for c in (cost, peer))
        print(" against ".join(spent))
        verdicts.append(STRESS.judge(source.name, cost.seconds / peer.seconds))
    print(f"A sample of the {len(findings)} findings, to read against their configurations:")
    for name, found in random.Random(0).sample(findings, min(SAMPLE, len(findings))):
        print(f"  {name}/{found['file']}:{found['line']}: {found['message']}")
    verdicts.append(judged("share of automations triggered", triggered / total, least=0.7))
    return all([*verdicts, _scales(sorted(costs, key=costs.__getitem__)[len(costs) // 2])])


def _scales(source: Path) -> bool:
    """On the middle home, since ten of the largest take a quarter of an hour."""
    costs = []
    for copies in (1, COPIES):
        with copied(source) as original, TemporaryDirectory() as folder:
            multiply(original, Path(folder), copies)
            costs.append(_stress(Path(folder))[0].seconds)
    print(f"{costs[1]:.1f} s against {costs[0]:.1f} s")
    return TENFOLD["stress"].judge(f"{source.name} ten times", costs[1] / costs[0])


def _stress(home: Path) -> tuple[Cost, dict[str, Any]]:
    command = [*HASSAY, "stress", home, "--ha-version", VERSION, "--format", "json"]
    cost = expecting("Triggered", measure(command))
    return cost, json.JSONDecoder().raw_decode(cost.output, cost.output.index("{"))[0]
