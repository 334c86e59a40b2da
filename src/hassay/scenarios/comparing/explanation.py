"""A difference in words: what kind it is, and then each entity's first and largest change."""

import json
from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from hassay.base.wording import count, some
from hassay.scenarios.adapter import Adapter
from hassay.scenarios.comparing.comparison import ABSENT, Change, Comparison
from hassay.scenarios.comparing.values import State, in_zone, number, series_of, time_of

STATUS_FAILED = "Status failed"
INFEASIBLE = "If the model has become infeasible, look for a new or tighter constraint."
_MOST_ENTITIES = 15
_SMALL = 0.1  # of the largest value that the entity has


def explain(comparison: Comparison, adapter: Adapter, zone: tzinfo) -> str:
    lines = [classify(comparison, adapter)]
    if comparison.vanished:
        lines.append(f"vanished: {some(comparison.vanished, _MOST_ENTITIES)}")
    if comparison.new:
        lines.append(f"new: {some(comparison.new, _MOST_ENTITIES)}")
    # Duals follow any other change, so they come last.
    names = sorted(comparison.changed, key=lambda name: name in comparison.shadow_prices)
    for name in names[:_MOST_ENTITIES]:
        lines += _entity_lines(name, comparison.changed[name], zone)
    if rest := names[_MOST_ENTITIES:]:
        lines.append(f"also changed: {some(rest, 50)}")
    return "\n".join(lines)


def classify(comparison: Comparison, adapter: Adapter) -> str:
    expected, actual, changed = comparison.expected, comparison.actual, comparison.changed
    for name in changed:
        is_failed = actual[name]["state"].lower() in ("failed", "infeasible")
        if is_failed and _state_moved(changed[name]):
            return f"{STATUS_FAILED}: {name} is {actual[name]['state']}. {INFEASIBLE}"
    if comparison.vanished:
        return f"{count(len(comparison.vanished), 'stored entity', 'stored entities')} vanished."
    primal = [n for n in (*changed, *comparison.new) if n not in comparison.shadow_prices]
    if not primal:
        return (
            "Shadow prices only: the plan is the same, so a constraint was probably added, "
            "removed or reformulated."
        )
    if not changed:
        return f"{count(len(comparison.new), 'entity is', 'entities are')} not among the stored."
    objective = adapter.objective(expected)
    has_moved = objective is not None and _state_moved(changed.get(objective, []))
    verdict = ""
    if objective and objective in actual:
        before, after = expected[objective]["state"], actual[objective]["state"]
        verdict = f" The objective, {objective}, " + (
            f"went from {before} to {after}." if has_moved else f"is still {before}."
        )
    elements = sorted({adapter.element(actual[name]) for name in primal})
    if len(elements) == 1:
        return f"One element changed: {elements[0]}. Look at what computes its outputs.{verdict}"
    shares = [_share(change, expected[n]) for n in primal for change in changed.get(n, ())]
    if verdict and not has_moved and None not in shares and changed.keys() >= set(primal):
        if max(filter(None, shares), default=0) <= _SMALL:
            kind = "Small shifts with the objective unchanged: usually a tie-break or a weight."
        else:
            kind = "Large shifts with the objective unchanged: an equal plan, or a reporting fault."
        return kind + verdict
    return f"{len(elements)} elements changed: {some(elements)}.{verdict}"


def _state_moved(changes: list[Change]) -> bool:
    return any(change.path == "state" for change in changes)


def _share(change: Change, state: State) -> float | None:
    if change.size is None:
        return None
    values = [value for series in series_of(state) for value in series.points.values()]
    own = (number(state["state"]), number(change.expected), number(change.actual))
    return change.size / max(map(abs, filter(None, (*values, *own))), default=1)


def _entity_lines(name: str, changes: list[Change], zone: tzinfo) -> Iterator[str]:
    if len(changes) == 1:
        yield f"{name}: {_described(changes[0], zone)}"
        return
    yield f"{name}: {count(len(changes), 'change')}"
    yield f"  first    {_described(changes[0], zone)}"
    if sized := [change for change in changes if change.size]:
        yield f"  largest  {_described(max(sized, key=lambda c: round(c.size or 0, 9)), zone)}"


def _described(change: Change, zone: tzinfo) -> str:
    at = time_of(in_zone(change.item, zone))
    when = f" at {at.astimezone(zone):%a %H:%M}" if at else ""
    return f"{change.path}{when}: {_brief(change.expected)} -> {_brief(change.actual)}"


def _brief(value: Any) -> str:
    is_plain = value is ABSENT or (isinstance(value, str) and value and value.isprintable())
    text = str(value) if is_plain else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 70 else f"{text[:67]}..."
