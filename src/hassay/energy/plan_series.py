"""A played plan beside its prices and weather, small enough to keep with each result."""

import math
from datetime import datetime, timedelta
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from hassay.energy.referee import Played, play
from hassay.energy.scenario import Values
from hassay.energy.scoring import Scoring

MOST_POINTS = 1500
MOST_SCENARIOS = 2000  # a larger run keeps none, or its results could pass their limit

_Points = list[Annotated[float, Field(ge=-1e15, le=1e15)]]


class PlanSeries(BaseModel):
    """A long plan has the means of several steps at each point."""

    model_config = ConfigDict(allow_inf_nan=False)

    start: datetime
    point_minutes: float = Field(gt=0)
    minutes: float = Field(ge=1e-3, le=2e8)  # in all; the last point may be a shorter one
    import_price: _Points = Field(min_length=1, max_length=MOST_POINTS)
    export_price: _Points
    load_kw: _Points
    pv_kw: _Points
    battery_kw: _Points
    grid_kw: _Points
    stored_kwh: _Points  # these two at every boundary, so one more than the rest
    optimum_kwh: _Points

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        series = {name: value for name, value in self if isinstance(value, list)}
        if len({len(value) - name.endswith("_kwh") for name, value in series.items()}) > 1:
            raise ValueError("its series differ in length")
        return self

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.minutes)

    @classmethod
    def of(cls, scoring: Scoring) -> Self:
        problem, outcome = scoring.problem, scoring.outcome
        return cls(
            start=problem.start.replace(tzinfo=None),
            point_minutes=round(problem.hours * 60 * _stride(problem.steps), 9),
            minutes=round(problem.hours * 60 * problem.steps, 9),
            import_price=means(problem.import_price),
            export_price=means(problem.export_price),
            load_kw=means(problem.load_kw),
            pv_kw=means(problem.pv_kw),
            battery_kw=means(outcome.battery_kw),
            grid_kw=means(outcome.grid_kw),
            stored_kwh=levels(outcome),
            optimum_kwh=levels(play(problem, scoring.best.plan)),
        )


def means(values: Values) -> list[float]:
    starts = np.arange(0, len(values), _stride(len(values)))
    return _short(np.add.reduceat(values, starts) / np.diff([*starts, len(values)]))


def levels(played: Played) -> list[float]:
    stored = played.stored_kwh
    return _short(np.append(stored[: -1 : _stride(len(stored) - 1)], stored[-1]))


def _stride(steps: int) -> int:
    return math.ceil(steps / MOST_POINTS)


def _short(values: Values) -> list[float]:
    return [float(f"{round(value, 6):z.4g}") for value in values.tolist()]
