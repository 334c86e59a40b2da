"""SVG as text. The same calls give the same bytes."""

from html import escape
from typing import Any

from hassay.report.text import printable

INK, MUTED, RULE = "#1f2933", "#66727f", "#e3e7eb"
COLOURS = {"solar": "#e9a820", "battery": "#2f9e73", "grid": "#4a7fd4", "load": "#8a6bbe"}
_FONT = "Inter,Segoe UI,Helvetica,Arial,sans-serif"


def text_width(text: str, size: float = 12) -> float:
    """An estimate on the generous side, since no font is at hand."""
    return len(text) * size * 0.56


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def tint(colour: str, share: float) -> str:
    """Part of the way to white."""
    channels = (int(colour[at : at + 2], 16) for at in (1, 3, 5))
    return "#" + "".join(f"{round(value + (255 - value) * share):02x}" for value in channels)


def line_through(points: list[tuple[float, float]]) -> str:
    corners = [f"{x:.1f},{y:.1f}" for x, y in points]
    return "M" + " ".join(c for c, last in zip(corners, ["", *corners], strict=False) if c != last)


class Drawing:
    def __init__(self, title: str, subtitle: str) -> None:
        self._title = title
        self._parts: list[str] = []
        self.text(24, 36, title, font_size=19, font_weight=600)
        self.text(24, 57, subtitle, fill=MUTED, font_size=13)

    def add(self, tag: str, content: str = "", **attributes: Any) -> None:
        written = "".join(
            f' {name.replace("_", "-")}="{escape(_plain(value))}"'
            for name, value in attributes.items()
        )
        self._parts.append(f"<{tag}{written}>{escape(printable(content))}</{tag}>")

    def text(self, x: float, y: float, text: str, anchor: str = "start", **style: Any) -> None:
        self.add("text", text, x=x, y=y, text_anchor=anchor, **style)

    def line(self, points: list[tuple[float, float]], colour: str, **style: Any) -> None:
        self.add("path", d=line_through(points), fill="none", stroke=colour, **style)

    def finished(self, width: float, height: float) -> str:
        size = f'width="{width:.0f}" height="{height:.0f}"'
        lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:.0f} {height:.0f}"'
            f' font-family="{_FONT}" font-size="12" fill="{INK}" role="img">',
            f"<title>{escape(printable(self._title))}</title>",
            f'<rect {size} fill="#fff"/>',
        ]
        return "\n".join([*lines, *self._parts, "</svg>\n"])


def _plain(value: Any) -> str:
    return f"{round(value, 2) + 0.0:g}" if isinstance(value, float) else str(value)
