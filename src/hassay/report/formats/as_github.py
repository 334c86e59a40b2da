"""GitHub Actions workflow commands, which annotate the lines of a pull request."""

from collections.abc import Iterator

from click import unstyle

from hassay.report.formats.as_terminal import closing_lines
from hassay.report.model import Report
from hassay.report.text import printable

_DATA = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_PROPERTY = {**_DATA, ":": "%3A", ",": "%2C"}


def render(report: Report, prefix: str) -> str:
    return "\n".join(_commands(report, prefix))


def _commands(report: Report, prefix: str) -> Iterator[str]:
    if report.error:
        yield _command("error", report.error, title="hassay could not run")
        return
    # Only ten of each kind become annotations, and the log gets each message without properties.
    for finding in report.findings:
        text = "\n".join(filter(None, (finding.message, finding.hint)))
        level = "notice" if finding.severity == "note" else finding.severity
        if finding.is_in_ui:
            yield _command(level, f"{finding.file}: {finding.rule}: {text}", title=finding.rule)
            continue
        yield _command(
            level,
            f"{prefix}{finding.file}:{finding.line}: {finding.rule}: {text}",
            file=prefix + finding.file,
            line=finding.line,
            col=finding.column,
            title=finding.rule,
        )
    for test in report.tests:
        if test.outcome == "failed":
            message = f"{prefix}{test.file}:{test.line}: {test.name}: {test.message or ''}"
            yield _command(
                "error", message, file=prefix + test.file, line=test.line, title=test.name
            )
    # Inside a command, nothing in a name can be taken for a command of its own.
    yield _command("notice", unstyle("\n".join(closing_lines(report))), title="hassay")


def _command(name: str, message: str, **properties: object) -> str:
    settings = ",".join(f"{key}={_escape(str(v), _PROPERTY)}" for key, v in properties.items())
    return f"::{name} {settings}::{_escape(message, _DATA)}"


def _escape(text: str, escapes: dict[str, str]) -> str:
    return printable(text.translate(str.maketrans(escapes)))
