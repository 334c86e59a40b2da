"""One JSON object."""

import json
from dataclasses import asdict

from hassay.report.model import Report


def render(report: Report, prefix: str) -> str:
    document = {
        "findings": [asdict(finding) for finding in report.findings],
        "tests": [asdict(test) for test in report.tests],
        "differences": [],
        "skipped": [asdict(skip) for skip in report.skipped],
        "summary": [*report.summary, *report.shortfalls],
        "error": report.error,
    }
    return json.dumps(document, indent=2)
