"""`hassay --help`, beside a bare start of the same Python."""

import sys
from statistics import median

from measuring import HASSAY, expecting, measure
from targets import judged

ROUNDS = 21


def run() -> bool:
    bare, helps = [], []
    for _ in range(ROUNDS):
        bare.append(measure([sys.executable, "-c", "pass"]).seconds)
        helps.append(expecting("Usage: hassay", measure([*HASSAY, "--help"])).seconds)
    print(f"Python {median(bare) * 1000:.0f} ms; hassay --help {median(helps) * 1000:.0f} ms")
    return judged("--help", median(helps) / median(bare), most=10)
