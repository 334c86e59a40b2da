"""A network as boxes in columns, by their distance from the grid, and arrows between them."""

import math
from collections import Counter

from hassay.scenarios.adapter import Link, Network
from hassay.scenarios.pictures import svg

_BOX_WIDTH, _BOX_HEIGHT, _COLUMN, _ROW = 140, 58, 300, 130
Place = tuple[float, float]


def topology(title: str, subtitle: str, network: Network) -> str:
    drawing = svg.Drawing(title, subtitle)
    places = _layout(network)
    pairs = Counter(frozenset(link[:2]) for link in network.links)
    for link in network.links:
        _draw_link(drawing, link, places, pairs[frozenset(link[:2])] > 1)
    for name, (x, y) in places.items():
        kind = network.elements[name]
        colour = svg.COLOURS.get(kind, svg.MUTED)
        corner = {"x": x - _BOX_WIDTH / 2, "y": y - _BOX_HEIGHT / 2}
        size = {"width": _BOX_WIDTH, "height": _BOX_HEIGHT, "rx": 10, "stroke_width": 1.6}
        drawing.add("rect", "", **corner, **size, fill=svg.tint(colour, 0.87), stroke=colour)
        drawing.text(x, y - 2, svg.clipped(name, 17), "middle", font_size=14, font_weight=600)
        detail = ", ".join(filter(None, (kind, network.details.get(name))))
        drawing.text(x, y + 16, svg.clipped(detail, 22), "middle", fill=svg.MUTED)
    bottom = max(y for _, y in places.values()) + _BOX_HEIGHT / 2 + 14
    for note in network.notes:
        drawing.text(24, bottom := bottom + 18, svg.clipped(note, 100), fill=svg.MUTED)
    width = max(x for x, _ in places.values()) + _BOX_WIDTH / 2 + 90
    return drawing.finished(max(width, 720), bottom + 20)


def _layout(network: Network) -> dict[str, Place]:
    """Breadth first, so that each column keeps its parents' order and few arrows cross."""
    columns: list[list[str]] = []
    depths: dict[str, int] = {}
    for root in sorted(network.elements, key=lambda n: (network.elements[n] != "grid", n)):
        pending = [] if root in depths else [root]
        depths.setdefault(root, 0)
        for name in pending:
            columns += [[]] if depths[name] == len(columns) else []
            columns[depths[name]].append(name)
            near = {end for link in network.links if name in link[:2] for end in link[:2]}
            for other in sorted(near - depths.keys()):
                depths[other] = depths[name] + 1
                pending.append(other)
    tallest = max(map(len, columns))
    return {
        name: (
            24 + _BOX_WIDTH / 2 + across * _COLUMN,
            120 + (down + (tallest - len(column)) / 2) * _ROW,
        )
        for across, column in enumerate(columns)
        for down, name in enumerate(column)
    }


def _draw_link(drawing: svg.Drawing, link: Link, places: dict[str, Place], is_pair: bool) -> None:
    (x1, y1), (x2, y2) = places[link.source], places[link.target]
    if x1 == x2:  # within a column, it goes round the side, outside the one that comes back
        x1 = x2 = x1 + _BOX_WIDTH / 2
        bulge, way = (70, 1) if y2 > y1 else (40, -1)
        y1, y2 = y1 - 7 * way, y2 + 7 * way
        curve = f"M{x1:.1f},{y1:.1f} C{x1 + bulge:.1f},{y1:.1f} {x1 + bulge:.1f},{y2:.1f} "
        drawing.add("path", d=f"{curve}{x2:.1f},{y2:.1f}", fill="none", stroke=svg.MUTED)
        angle = math.pi
        label = {"x": x1 + bulge * 0.75 + 4, "y": (y1 + y2) / 2 + 8 * way}
        drawing.add("text", link.label, **label, fill=svg.MUTED, font_size=11)
    else:
        way = 1 if x2 > x1 else -1
        spread = max(-16, min(16, (y2 - y1) / 5))
        aside = -5 * way if is_pair else 0
        x1, y1 = x1 + way * _BOX_WIDTH / 2, y1 + spread + aside
        x2, y2 = x2 - way * _BOX_WIDTH / 2, y2 - spread + aside
        drawing.line([(x1, y1), (x2, y2)], svg.MUTED, stroke_width=1.4)
        angle = math.atan2(y2 - y1, x2 - x1)
        x, y = (x1 + x2) / 2, (y1 + y2) / 2
        turn = f"rotate({math.degrees(math.atan((y2 - y1) / (x2 - x1))):.1f} {x:.1f} {y:.1f})"
        y += 15 if aside > 0 else -7
        drawing.text(x, y, link.label, "middle", fill=svg.MUTED, font_size=11, transform=turn)
    barbs = [(x2 - 10 * math.cos(angle + a), y2 - 10 * math.sin(angle + a)) for a in (-0.4, 0.4)]
    drawing.add("path", d=svg.line_through([(x2, y2), *barbs]) + "Z", fill=svg.MUTED)
