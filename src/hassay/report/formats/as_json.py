"""One JSON object."""

import json
from dataclasses import asdict

from hassay.report.model import Effect, Report


def render(report: Report, prefix: str) -> str:
    document: dict[str, object] = {
        "findings": [asdict(finding) for finding in report.findings],
        "tests": [asdict(test) for test in report.tests],
        "differences": [asdict(difference) for difference in report.differences],
        "skipped": [asdict(skip) for skip in report.skipped],
        "summary": [*report.summary, *report.shortfalls],
        "error": report.error,
    }
    if report.verdict:
        document["verdict"] = report.verdict
    if report.rehearsed:
        document["rehearsal"] = {
            "share": round(report.rehearsed.share, 3),
            **asdict(report.rehearsed),
        }
    if report.period or report.is_diff:
        effects = [{"name": e.name, "place": e.place, "change": e.sentence} for e in report.effects]
        document["effects"] = effects
    if report.period:
        document |= {"period": list(report.period), "fidelity": report.fidelity}
        document["not_reproduced"] = list(map(_not_reproduced, report.not_reproduced))
    return json.dumps(document, indent=2)


def _not_reproduced(effect: Effect) -> dict[str, object]:
    calls = [
        {k: v for k, v in asdict(one).items() if k not in ("side", "data")}
        for one in effect.differences
    ]
    return {"name": effect.name, "place": effect.place, "count": len(calls), "calls": calls}
