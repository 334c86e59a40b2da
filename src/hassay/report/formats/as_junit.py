"""JUnit XML: a case for each finding, tier, test and skip."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hassay.report.model import Report
from hassay.report.text import printable


def render(report: Report, prefix: str) -> str:
    suite = Element("testsuite", name="hassay")

    def case(group: str, name: str, result: str = "", text: str = "", **place: str) -> None:
        attributes = {"classname": group, "name": name, **place}
        element = SubElement(suite, "testcase", {k: printable(v) for k, v in attributes.items()})
        if result:
            heading = {} if result == "system-out" else {"message": printable(text).split("\n")[0]}
            SubElement(element, result, heading).text = printable(text)

    if report.error:
        case("hassay", "could not run", "error", report.error)
    for tier, name in () if report.error else report.tiers.items():
        if not any(report.blocks(f) for f in report.findings if f.tier == tier):
            case(f"tier {tier}", name)
    for finding in report.findings:
        case(
            f"tier {finding.tier}",
            f"{finding.rule} at {finding.place}",
            "failure" if report.blocks(finding) else "system-out",
            "\n".join(filter(None, (finding.message, finding.source, finding.hint))),
            file=finding.file if finding.is_in_ui else prefix + finding.file,
            line=str(finding.line),
        )
    for test in report.tests:
        result = "failure" if test.outcome == "failed" else ""
        place = {"file": prefix + test.file, "line": str(test.line)}
        case(test.file, test.name, result, test.message or "", **place)
    for skip in report.skipped:
        case("skipped", skip.what, "failure" if report.strict else "skipped", skip.why)
    for shortfall in report.shortfalls:
        case("targets", shortfall, "failure", shortfall)
    suite.set("tests", str(len(suite)))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    root = Element("testsuites", suite.attrib)
    root.append(suite)
    indent(root)
    document: bytes = tostring(root, encoding="us-ascii", xml_declaration=True)
    return document.decode()
