"""SARIF 2.1.0, for code scanning."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from hassay import __version__
from hassay.findings.model import Finding
from hassay.report.model import Report
from hassay.source.nodes import UI

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_FAILED_TEST = "failed-test"
_LONGEST_DESCRIPTION = 1024  # GitHub's limit


def render(report: Report, prefix: str) -> str:
    results = [*_of_findings(report.findings, prefix), *_of_tests(report, prefix)]
    pages = {**report.pages, _FAILED_TEST: "A behaviour test failed."}
    names = sorted({result["ruleId"] for result in results})
    rules = [_rule(name, pages.get(name) or name) for name in names]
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
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(name: str, page: str) -> dict[str, Any]:
    return {
        "id": name,
        "shortDescription": {"text": page.partition("\n")[0]},
        "fullDescription": {"text": " ".join(page.split())[:_LONGEST_DESCRIPTION]},
        "help": {"text": page},
    }


def _of_findings(findings: list[Finding], prefix: str) -> Iterator[dict[str, Any]]:
    seen: Counter[str] = Counter()
    for finding in findings:
        region = {"startLine": finding.line, "startColumn": finding.column}
        if finding.end_line and finding.end_column:
            region |= {"endLine": finding.end_line, "endColumn": finding.end_column}
        text = "; ".join(filter(None, (finding.message, finding.hint)))
        text = f"{finding.file}: {text}" if finding.is_in_ui else text
        where = _location(prefix, finding.file, region)
        result = _result(finding.rule, finding.severity, text, where)
        if finding.fingerprint:
            # Code scanning takes results with one fingerprint for one alert.
            seen[finding.fingerprint] += 1
            value = f"{finding.fingerprint}:{seen[finding.fingerprint]}"
            result["fingerprints"] = result["partialFingerprints"] = {"hassay/v1": value}
        if finding.related:
            result["relatedLocations"] = [
                _location(prefix, one.file, {"startLine": one.line, "startColumn": one.column})
                | {"id": number, "message": {"text": one.message}}
                for number, one in enumerate(finding.related, 1)
            ]
        if finding.edits:
            result["fixes"] = [_fix(finding, prefix)]
        yield result


def _fix(finding: Finding, prefix: str) -> dict[str, Any]:
    by_file: dict[str, list[dict[str, Any]]] = {}
    for edit in finding.edits:
        region = {"startLine": edit.line, "startColumn": edit.column, "endColumn": edit.end_column}
        replacement = {"deletedRegion": region, "insertedContent": {"text": edit.text}}
        by_file.setdefault(edit.file, []).append(replacement)
    changes = [
        {"artifactLocation": _artifact(prefix, file), "replacements": replacements}
        for file, replacements in by_file.items()
    ]
    return {"description": {"text": f"write {finding.edits[0].text}"}, "artifactChanges": changes}


def _of_tests(report: Report, prefix: str) -> Iterator[dict[str, Any]]:
    for test in report.tests:
        if test.outcome == "failed":
            text = f"{test.name}: {test.message}"
            where = _location(prefix, test.file, {"startLine": test.line})
            yield _result(_FAILED_TEST, "error", text, where)


def _result(rule: str, level: str, text: str, where: dict[str, Any]) -> dict[str, Any]:
    return {
        "ruleId": rule,
        "level": level,
        "message": {"text": text},
        "locations": [where],
    }


def _location(prefix: str, file: str, region: dict[str, int]) -> dict[str, Any]:
    if file.startswith(UI):  # code scanning takes no result without a file
        top = _location(prefix, "configuration.yaml", {"startLine": 1})
        return top | {"logicalLocations": [{"fullyQualifiedName": file}]}
    return {"physicalLocation": {"artifactLocation": _artifact(prefix, file), "region": region}}


def _artifact(prefix: str, file: str) -> dict[str, str]:
    return {"uri": quote(prefix + file, errors="surrogateescape")}
