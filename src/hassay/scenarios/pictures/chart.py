"""Panels of series, one above another, on one axis of time."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from typing import Literal, NamedTuple

from hassay.report.axes import round_times, round_values
from hassay.scenarios.adapter import Points
from hassay.scenarios.pictures import svg

_WIDTH, _LEFT, _RIGHT = 1100, 72, 1060


class Trace(NamedTuple):
    name: str
    colour: str
    points: Points
    style: Literal["steps", "line", "area", "dashes", "band"] = "steps"
    base: Points | None = None  # where an area starts


@dataclass
class Panel:
    title: str
    traces: list[Trace]
    height: int = 120
    includes: list[float] = field(default_factory=lambda: [0.0])  # values that the axis must show


def chart(
    title: str, subtitle: str, panels: list[Panel], zone: tzinfo, end: datetime | None = None
) -> str:
    drawing = svg.Drawing(title, subtitle)
    times = sorted({moment for p in panels for trace in p.traces for moment in trace.points})
    if end is None:  # the last period is taken to be as long as the one before
        end = times[-1] + (times[-1] - times[-2] if times[1:] else timedelta(hours=1))
    axis = _TimeAxis(times[0], max(end, times[-1], times[0] + timedelta(minutes=1)), zone)
    top = 66.0
    for position, panel in enumerate(panels, 1):
        top = _draw_panel(drawing, panel, axis, _draw_legend(drawing, panel, top + 28) + 12)
        if position % 4 == 0 or position == len(panels):
            axis.label(drawing, top)
            top += 36
    return drawing.finished(_WIDTH, top + 14)


class _TimeAxis:
    def __init__(self, start: datetime, end: datetime, zone: tzinfo) -> None:
        self._start, self.end, self._zone = start, end, zone
        self.ticks = list(round_times(start, end, zone, 13))

    def x(self, moment: datetime) -> float:
        return _LEFT + (_RIGHT - _LEFT) * ((moment - self._start) / (self.end - self._start))

    def label(self, drawing: svg.Drawing, y: float) -> None:
        day = None
        for tick in self.ticks:
            local = tick.astimezone(self._zone)
            drawing.text(self.x(tick), y + 17, f"{local:%H:%M}", "middle", fill=svg.MUTED)
            if day != (day := local.date()):
                drawing.text(self.x(tick), y + 33, f"{local:%a} {local.day} {local:%b}", "middle")


def _draw_legend(drawing: svg.Drawing, panel: Panel, y: float) -> float:
    title = svg.clipped(panel.title, 100)
    drawing.text(_LEFT, y, title, font_size=13, font_weight=600)
    x = _LEFT + svg.text_width(title, 14) + 24
    for trace in panel.traces:
        if not (name := svg.clipped(trace.name, 40)):
            continue
        if x + 22 + svg.text_width(name) > _RIGHT:
            x, y = _LEFT, y + 18
        if trace.style == "area":
            drawing.add("rect", x=x + 4, y=y - 10, width=12, height=12, rx=2, fill=trace.colour)
        else:
            _stroke(drawing, [(x, y - 4), (x + 16, y - 4)], trace)
        drawing.text(x + 22, y, name)
        x += svg.text_width(name) + 36
    return y


def _draw_panel(drawing: svg.Drawing, panel: Panel, axis: _TimeAxis, top: float) -> float:
    values = [*panel.includes, *(v for trace in panel.traces for v in trace.points.values())]
    ticks = round_values(min(values), max(values), max(2, panel.height // 40))
    bottom = top + panel.height

    def y(value: float) -> float:
        return bottom - panel.height * (value - ticks[0]) / (ticks[-1] - ticks[0])

    def outline(points: Points, is_stepped: bool = True) -> list[tuple[float, float]]:
        xs = [*map(axis.x, points), axis.x(axis.end)]
        return [
            (x, y(value))
            for at, value in enumerate(points.values())
            for x in xs[at : at + 1 + is_stepped]
        ]

    for tick in ticks:
        drawing.line([(_LEFT, y(tick)), (_RIGHT, y(tick))], svg.RULE)
        drawing.text(_LEFT - 8, y(tick) + 4, f"{tick:.7g}", "end", fill=svg.MUTED)
    for moment in axis.ticks:
        drawing.line([(axis.x(moment), top), (axis.x(moment), bottom)], svg.RULE)
    for trace in (trace for trace in panel.traces if trace.points):
        if trace.base is None:
            _stroke(drawing, outline(trace.points, trace.style != "line"), trace)
        else:
            shape = svg.line_through(outline(trace.points) + outline(trace.base)[::-1])
            drawing.add("path", d=f"{shape}Z", fill=trace.colour)
    if ticks[0] < 0 < ticks[-1]:
        drawing.line([(_LEFT, y(0)), (_RIGHT, y(0))], svg.MUTED)
    return bottom


def _stroke(drawing: svg.Drawing, points: list[tuple[float, float]], trace: Trace) -> None:
    width = {"band": 5, "dashes": 1.2}.get(trace.style, 1.8)
    dashes = {"stroke_dasharray": "4 3"} if trace.style == "dashes" else {}
    drawing.line(points, trace.colour, stroke_width=width, stroke_linejoin="round", **dashes)
