"""A scenario's pictures, in its `visualizations` folder."""

from collections import Counter
from pathlib import Path

from hassay.base.files import write_whole
from hassay.scenarios.adapter import Adapter, Plan
from hassay.scenarios.comparing.comparison import Comparison
from hassay.scenarios.comparing.explanation import classify
from hassay.scenarios.comparing.values import Series, States, all_series, in_zone
from hassay.scenarios.model import Scenario
from hassay.scenarios.pictures import svg
from hassay.scenarios.pictures.chart import Panel, Trace, chart
from hassay.scenarios.pictures.topology import topology

_NAMES = ("plan", "topology", "forecasts", "difference")
_MOST_PANELS = 12
_BUY, _SELL, _EXPECTED = "#d1495b", "#00798c", "#b9c2cb"


def draw(
    scenario: Scenario, name: str, adapter: Adapter, outputs: States, failed: Comparison | None
) -> Path | None:
    """Gives the picture of the difference, if there is one. Stale pictures are removed."""
    zone, drawn = scenario.zone, {}
    outputs = in_zone(outputs, zone)
    start = scenario.start.astimezone(zone)
    when = f"{start.day} {start:%B %Y, %H:%M}, {zone}"
    if objective := adapter.objective(outputs):
        unit = outputs[objective]["attributes"].get("unit_of_measurement", "")
        when += f" · objective {outputs[objective]['state']} {unit}".rstrip()
    if plan := adapter.plan(outputs):
        drawn["plan"] = chart(f"{name}: dispatch plan", when, _plan_panels(plan), zone, plan.end)
    elif series := list(all_series(outputs).values()):
        panels = [
            Panel(_title(one), [Trace("", svg.COLOURS["grid"], one.points)])
            for one in series[:_MOST_PANELS]
        ]
        drawn["forecasts"] = chart(f"{name}: forecasts", when + _cut(series), panels, zone)
    if network := adapter.network(outputs):
        drawn["topology"] = topology(
            f"{name}: network", "Arrows show where power may flow", network
        )
    if failed and (difference := _difference(scenario, name, adapter, failed)):
        drawn["difference"] = difference
    folder = scenario.path / "visualizations"
    if folder.is_symlink():
        raise ValueError("visualizations is a link, and a run writes only in its own folder")
    for picture in _NAMES:
        if picture in drawn:
            write_whole(folder / f"{picture}.svg", drawn[picture])
        else:
            (folder / f"{picture}.svg").unlink(missing_ok=True)
    return folder / "difference.svg" if "difference" in drawn else None


def _title(series: Series) -> str:
    return f"{series.name} ({series.unit})" if series.unit else series.name


def _cut(shown: list[Series]) -> str:
    return f" · {_MOST_PANELS} of {len(shown)} series" if len(shown) > _MOST_PANELS else ""


def _plan_panels(plan: Plan) -> list[Panel]:
    stacks = {supplies: dict.fromkeys(plan.times, 0.0) for supplies in (True, False)}
    seen: Counter[tuple[str, bool]] = Counter()
    power = []
    for flow in plan.flows:
        base, sign = stacks[flow.supplies], 1 if flow.supplies else -1
        top = stacks[flow.supplies] = {t: base[t] + sign * flow.kilowatts.get(t, 0) for t in base}
        is_pale = not flow.supplies and flow.kind != "load"
        paleness = 0.45 * is_pale + 0.15 * (seen[flow.kind, flow.supplies] % 3)
        seen[flow.kind, flow.supplies] += 1
        power.append(
            Trace(flow.name, svg.tint(svg.COLOURS[flow.kind], paleness), top, "area", base)
        )
    if plan.solar_available:
        power.append(Trace("Solar available", "#a87400", plan.solar_available, "dashes"))
    panels = [Panel("Power (kW)", power, 300)]
    prices = [Trace("Buy", _BUY, plan.buy), Trace("Sell", _SELL, plan.sell)]
    if prices := [trace for trace in prices if trace.points]:
        panels.append(Panel(f"Price ({plan.currency}/kWh)".replace("(/", "(per "), prices))
    charge = [
        Trace(name, svg.tint(svg.COLOURS["battery"], 0.25 * (position % 3)), points, "line")
        for position, (name, points) in enumerate(plan.charge.items())
    ]
    return panels + ([Panel("State of charge (%)", charge, includes=[0, 100])] if charge else [])


def _difference(scenario: Scenario, name: str, adapter: Adapter, failed: Comparison) -> str | None:
    names = sorted([*failed.changed, *failed.vanished], key=failed.shadow_prices.__contains__)
    changed, panels = [], []
    for entity_id in names:
        before, after = (
            all_series(in_zone({n: s for n, s in side.items() if n == entity_id}, scenario.zone))
            for side in (failed.expected, failed.actual)
        )
        for key, series in (after | before).items():
            expected, actual = (side[key].points if key in side else {} for side in (before, after))
            if expected != actual:
                traces = [
                    Trace("expected", _EXPECTED, expected, "band"),
                    Trace("actual", _BUY, actual),
                ]
                changed.append(series)
                panels.append(Panel(_title(series), traces, 100))
    title, kind = f"{name}: expected against actual", classify(failed, adapter).split(". ")[0]
    if panels:
        return chart(title, kind + _cut(changed), panels[:_MOST_PANELS], scenario.zone)
    return _changed_values(title, kind, names, failed) if names else None


def _changed_values(title: str, kind: str, names: list[str], failed: Comparison) -> str:
    """Where no series differs, the values that do."""
    rows = [("", "expected", "actual")]
    for name in names[:30]:
        if name in failed.changed:
            path, expected, actual, _ = failed.changed[name][0]
            rows.append((f"{name} {path}", str(expected), str(actual)))
        else:
            rows.append((name, failed.expected[name]["state"], "vanished"))
    drawing = svg.Drawing(title, kind)
    for position, row in enumerate(rows):
        y, weight = 92 + 24 * position, 400 if position else 600
        drawing.line([(24, y + 8), (1076, y + 8)], svg.RULE)
        for x, text, most, colour in zip(
            (24, 560, 820), row, (75, 36, 36), (svg.INK, svg.MUTED, _BUY), strict=True
        ):
            drawing.text(x, y, svg.clipped(text, most), fill=colour, font_weight=weight)
    return drawing.finished(1100, 100 + 24 * len(rows))
