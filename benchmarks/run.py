"""Runs the benchmarks, each beside its peer, and exits 1 if a target is missed. Linux only."""

import argparse
import importlib
import inspect
import os
import sys
from pathlib import Path

from measuring import EXAMPLE
from targets import table

NAMES = (
    *("start", "check", "watch", "behaviour", "scale", "snapshot", "scenarios", "replay"),
    *("energy_speed", "energy_scale", "stress", "diff", "ui_scale"),
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(NAMES)}")
    parser.add_argument("--homes", type=Path, help="a folder of configurations; else the example")
    parser.add_argument("--haeo", type=Path, help="a checkout of HAEO, for `scenarios`")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark called {min(unknown)}")
    found = options.homes.resolve().glob("*/configuration.yaml") if options.homes else None
    homes = [EXAMPLE] if found is None else sorted(path.parent for path in found)
    if not homes:
        parser.error(f"{options.homes} holds no folder with a configuration.yaml")
    given = {"homes": homes, "haeo": options.haeo and options.haeo.resolve()}

    missed = []
    for name in options.names or NAMES:
        module = importlib.import_module(name)
        print(f"\n## {name}: {module.__doc__.splitlines()[0]}", flush=True)
        if name == "scenarios" and not options.haeo:
            print("skipped: it needs --haeo")
        elif name == "snapshot" and os.geteuid():
            print("skipped: it needs root, for a network namespace")
        elif not module.run(
            **{key: given[key] for key in inspect.signature(module.run).parameters}
        ):
            missed.append(name)
    if measured := table():
        print("\nEach ratio is to the time of check_config, unless its row says otherwise.\n")
        print(measured)
    if missed:
        print(f"\nMissed a target: {', '.join(missed)}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
