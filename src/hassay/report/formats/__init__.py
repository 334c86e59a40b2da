"""The output formats, by name: each is a module called as_<name>."""

from importlib import import_module

from hassay.report.model import Report


def render(report: Report, format_name: str, prefix: str = "") -> str:
    """`prefix` leads from the working folder to the repository, for formats that CI reads."""
    text: str = import_module(f"hassay.report.formats.as_{format_name}").render(report, prefix)
    return text
