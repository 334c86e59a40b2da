"""Numbers, as spreadsheets spell them. One spelling is settled for the whole file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hassay.base.errors import CannotRun


class Cell(NamedTuple):
    where: str  # the file and row
    column: str
    text: str

    def fault(self, problem: str) -> CannotRun:
        return CannotRun(f"{self.where}: {self.column} {self.text[:40]!r} {problem}")


_DECORATION = str.maketrans("\N{MINUS SIGN}", "-", "£$€' ")
_NEGATIVE = re.compile(r"^\((.+)\)$|^(\d.*)-$")  # as accounts write it
_UNIT = re.compile(r"(?i)[-+]?[\d.,]+((?:p|ct?|¢|[km]?wh?)(?:/kwh)?)")
_NUMBER = {
    point: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{point}]\d*)?|[{point}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for point, group in (".,", ",.")
}


def read_numbers(cells: Sequence[Cell], delimiter: str, decimal: str | None) -> list[float]:
    texts = [_NEGATIVE.sub(r"-\1\2", cell.text.translate(_DECORATION)) for cell in cells]
    points = [decimal] if decimal else [".", ","]
    for cell, text in zip(cells, texts, strict=True):
        fitting = [point for point in points if _NUMBER[point].fullmatch(text)]
        if not text:
            raise cell.fault("is empty; fill in the gap")
        if not fitting and any(pattern.fullmatch(text) for pattern in _NUMBER.values()):
            raise cell.fault(f"does not use {points[0]!r} as its decimal mark, as the rest do")
        if not fitting and (unit := _UNIT.fullmatch(text)):
            wanted = "both prices in one unit" if "price" in cell.column else "power in kW"
            raise cell.fault(f"is not a number: it has the unit {unit[1]}; give {wanted}, bare")
        if not fitting:
            raise cell.fault("is not a number")
        points = fitting
    if len(points) > 1:
        marks = "," if delimiter == "," else ".,"
        for cell in cells:
            if set(marks) & set(cell.text):
                raise cell.fault(
                    "could be a fraction or thousands; give --decimal . or --decimal ,"
                )
    group = "," if points[0] == "." else "."
    return [float(text.replace(group, "").replace(",", ".")) for text in texts]
