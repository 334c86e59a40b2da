"""SARIF 2.1.0, for code scanning."""

import json
from typing import Any
from urllib.parse import quote

from hassay import __version__
from hassay.report.model import Report

_FAILED_TEST = "failed-test"


def render(report: Report, prefix: str) -> str:
    def result(rule: str, level: str, text: str, file: str, **region: int) -> dict[str, Any]:
        artifact = {"uri": quote(prefix + file, errors="surrogateescape")}
        return {
            "ruleId": rule,
            "level": level,
            "message": {"text": text},
            "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        }

    results = [
        result(
            finding.rule,
            finding.severity,
            "; ".join(filter(None, (finding.message, finding.hint))),
            finding.file,
            startLine=finding.line,
            startColumn=finding.column,
        )
        for finding in report.findings
    ] + [
        result(
            _FAILED_TEST, "error", f"{test.name}: {test.message}", test.file, startLine=test.line
        )
        for test in report.tests
        if test.outcome == "failed"
    ]
    pages = {**report.pages, _FAILED_TEST: "A behaviour test failed."}
    rules = [
        {
            "id": rule,
            "shortDescription": {"text": pages[rule].partition("\n")[0] or rule},
            "help": {"text": pages[rule] or rule},
        }
        for rule in sorted({entry["ruleId"] for entry in results})
    ]
    notices = [("warning", f"skipped {skip.what}: {skip.why}") for skip in report.skipped]
    notices += [("error", text) for text in (report.error, *report.shortfalls) if text]
    run = {
        "tool": {"driver": {"name": "hassay", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "invocations": [
            {
                "executionSuccessful": report.error is None,
                "toolExecutionNotifications": [
                    {"level": level, "message": {"text": text}} for level, text in notices
                ],
            }
        ],
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2)
