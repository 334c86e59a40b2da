"""Results files, hassay's and Predbat's, and whether two of them may be compared."""

from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from hassay.base.documents import checked, read_json, require_format
from hassay.base.errors import CannotRun
from hassay.base.files import MEGABYTE
from hassay.base.wording import some
from hassay.energy.plan_series import PlanSeries

FORMAT = 2
MAX_BYTES = 500 * MEGABYTE


class Row(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    id: int
    seed: int | None = None
    metric: float | None = None
    cost: float | None = None
    runtime_s: float | None = None
    failed: bool = False
    error: str | None = None
    bound: float | None = None
    metric_none: float | None = None
    regret_forecast: float | None = None
    gain_forecast: float | None = None
    tolerance: float | None = None
    scenario_digest: str | None = None
    not_modelled: list[str] = Field(default=[])
    prices_in_cents: bool | None = None
    plan_series: PlanSeries | None = None
    end_record: float | None = None  # the length of Predbat's plan

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.failed and None in (self.metric, self.cost, self.runtime_s):
            raise ValueError("a result that has not failed needs metric, cost and runtime_s")
        return self

    def figure(self, name: str) -> float:
        """One that the caller knows the row to have."""
        return float(getattr(self, name))


class RunInfo(BaseModel):
    template_yaml: str | None = None
    scenarios_file: str | None = None
    timestamp: str | None = None
    planner: str | None = None
    template_digest: str | None = None
    not_modelled: list[str] = Field(default=[])


class _File(BaseModel):
    run_info: RunInfo = RunInfo()
    results: list[Row] = Field(min_length=1, fail_fast=True)


class RunResults:
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        data = read_json(path, self.name, MAX_BYTES)
        require_format(data, FORMAT, self.name)
        file = checked(_File, data, self.name)
        self.info = file.run_info
        self.rows: dict[int, Row] = {}
        for row in file.results:
            if self.rows.setdefault(row.id, row) is not row:
                raise CannotRun(f"{path}: two results have the id {row.id}")

    @property
    def not_modelled(self) -> list[str]:
        in_rows = (name for row in self.rows.values() for name in row.not_modelled)
        return sorted({*self.info.not_modelled, *in_rows})


def money_format(tolerances: Iterable[float | None]) -> str:
    """As fine as the smallest difference that counts."""
    return "z,.4f" if any(one and one < 0.01 for one in tolerances) else "z,.2f"


def money_unit(in_cents: list[bool]) -> str:
    """Given whether each scenario says that its prices are in cents."""
    return "pence or cents" if in_cents and all(in_cents) else "the same unit as the prices"


def require_comparable(one: RunResults, other: RunResults) -> None:
    def refuse(why: str) -> CannotRun:
        return CannotRun(f"{one.name} and {other.name} cannot be compared: {why}")

    def differ(field: str) -> bool:
        # Predbat records only the names, which may come from either kind of system.
        names = (PureWindowsPath(getattr(run.info, field) or "").name for run in (one, other))
        return len(set(names)) > 1

    is_hassay = bool(one.info.template_digest)
    if is_hassay != bool(other.info.template_digest):
        raise refuse(
            "only one was scored by hassay's referee, and Predbat's own figures include the day "
            "so far. Run that planner with --planner command:... instead"
        )
    if differ("template_digest" if is_hassay else "template_yaml"):
        names = " and ".join(run.info.template_yaml or "the built-in one" for run in (one, other))
        raise refuse(f"they come from different templates ({names})")
    if not is_hassay and differ("scenarios_file"):
        names = f"{one.info.scenarios_file} and {other.info.scenarios_file}"
        raise refuse(f"they come from different scenarios ({names})")
    pairs = [(row, other.rows[row.id]) for row in one.rows.values() if row.id in other.rows]
    if not pairs:
        raise refuse("they come from different scenarios, with no id in common")
    if changed := [
        str(a.id) for a, b in pairs if (a.seed, a.scenario_digest) != (b.seed, b.scenario_digest)
    ]:
        raise refuse(f"they come from different scenarios (id {some(changed)})")
