"""What a run had found before it had to stop, carried on the exception that stopped it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hassay.report.model import Report
from hassay.source.problems import Skip

_KEPT = "hassay_partial_report"


@contextmanager
def kept_on_failure(so_far: Callable[[], Report]) -> Iterator[None]:
    """If the block raises, what `so_far` then gives is printed with the error. Blocks may nest."""
    try:
        yield
    except Exception as error:
        report = so_far()
        if inner := getattr(error, _KEPT, None):
            report.findings += [one for one in inner.findings if one not in report.findings]
            report.tests += [one for one in inner.tests if one not in report.tests]
            report.skipped += [one for one in inner.skipped if one not in report.skipped]
            report.pages |= inner.pages
            report.project = report.project or inner.project
        setattr(error, _KEPT, report)
        raise


def failed_report(error: BaseException, why: str) -> Report:
    """The report of a run that `error` ended."""
    report: Report = getattr(error, _KEPT, None) or Report()
    report.error = why
    report.skipped.append(
        Skip("the rest" if report.findings or report.tests else "everything", why)
    )
    return report
