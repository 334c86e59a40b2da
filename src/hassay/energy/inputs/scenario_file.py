"""Files of scenarios, read and written one scenario at a time, so memory stays flat."""

import json
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from hassay.base.documents import checked
from hassay.base.errors import CannotRun
from hassay.base.files import MEGABYTE
from hassay.base.wording import some
from hassay.energy.inputs import predbat
from hassay.energy.inputs.yaml_stream import FORMAT, read_yaml
from hassay.energy.output import writing_output
from hassay.energy.scenario import EnergyScenario
from hassay.energy.site import Site

MAX_BYTES = 2000 * MEGABYTE
_MAX_VALUES = 1_000_000  # in one scenario: every series at its longest, and to spare


def write_scenarios(path: Path, scenarios: Iterable[dict[str, Any]]) -> None:
    """Written here, not by a YAML library, whose layout could change between its versions."""
    with writing_output(path) as file:
        file.write(f"format: {FORMAT}\nscenarios:\n")
        for scenario in scenarios:
            lines = [f"{key}: {_flow(value)}" for key, value in scenario.items() if key != "series"]
            lines.append("series:")
            lines += [f"  {name}: {_flow(values)}" for name, values in scenario["series"].items()]
            file.write("- " + "\n  ".join(lines) + "\n")


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    text = json.dumps(value)
    # YAML 1.1 reads 1e-05 as text, and 1.0e-05 as a number.
    return re.sub(r"(?<![\d.])(\d)e(?=-\d)", r"\1.0e", text) if "e-" in text else text


class ScenarioFile:
    """Checks the whole file before anything runs, and keeps what it read on disk."""

    def __init__(
        self, path: Path, fallbacks: predbat.Fallbacks | None = None, only: int | None = None
    ) -> None:
        self._path, self._only = path, only
        self._fallbacks = fallbacks or predbat.Fallbacks()
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 - closed on exit
        self._ids: set[int] = set()
        self.count = 0
        try:
            self._read()
        except BaseException:
            self._spool.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._spool.close()

    def __iter__(self) -> Iterator[EnergyScenario]:
        self._spool.seek(0)
        for _ in range(self.count):
            yield pickle.load(self._spool)

    def _read(self) -> None:
        if not self._path.exists():
            raise CannotRun(
                f"{self._path}: there is no such file; `hassay bench generate` makes one"
            )
        top = read_yaml(self._path, MAX_BYTES, _MAX_VALUES, {"scenarios": self._add})
        if not self._ids:
            raise CannotRun(f"{self._path}: the file holds no list of scenarios")
        if unused := [key for key in top if key in (*Site.model_fields, "prices_in_cents")]:
            raise CannotRun(
                f"{self._path}: {unused[0]} stands outside every scenario, so it would do nothing; "
                "move it into each one, or into a --template"
            )
        if not self.count:
            ids = some(map(str, sorted(self._ids)))
            raise CannotRun(f"{self._path}: no scenario has the id {self._only}; there are {ids}")

    def _add(self, entry: Any, line: int) -> None:
        where = f"{self._path}:{line}"
        if isinstance(entry, dict) and "params" in entry and "series" not in entry:
            entry = predbat.convert_scenario(entry, where, self._fallbacks)
        scenario = checked(EnergyScenario, entry, where)
        if scenario.id in self._ids:
            raise CannotRun(f"{where}: an earlier scenario has the id {scenario.id} too")
        self._ids.add(scenario.id)
        if self._only in (None, scenario.id):
            pickle.dump(scenario, self._spool)
            self.count += 1
