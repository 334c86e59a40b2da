"""How many of each home's automations `hassay stress` triggers, and what it finds."""

import json
import random
import re
from collections import Counter
from pathlib import Path

from measuring import HASSAY, VERSION, expecting, judged, measure

from hassay.project.project import Project

SAMPLE = 30


def run(homes: list[Path]) -> bool:
    triggered, total, findings = 0, 0, []
    for home in homes:
        if not any(routine.domain == "automation" for routine in Project(home).routines):
            print(f"{home.name}: it has no automation")
            continue
        command = [*HASSAY, "stress", home, "--ha-version", VERSION, "--format", "json"]
        cost = expecting("Triggered", measure(command))
        numbers = re.search(r"Triggered ([\d,]+) of ([\d,]+)", cost.output).groups()
        own, of = (int(number.replace(",", "")) for number in numbers)
        triggered, total = triggered + own, total + of
        report = json.loads(cost.output[cost.output.index("{") :])
        findings += [(home.name, finding) for finding in report["findings"]]
        rules = Counter(finding["rule"] for finding in report["findings"])
        print(f"{home.name}: {own} of {of} triggered in {cost.seconds:.0f} s; {dict(rules)}")
    print(f"A sample of the {len(findings)} findings, to read against their configurations:")
    for name, found in random.Random(0).sample(findings, min(SAMPLE, len(findings))):
        print(f"  {name}/{found['file']}:{found['line']}: {found['message']}")
    return judged("share of automations triggered", triggered / total, least=0.7)
