"""The stretch of a file that a problem is about."""

from hassay.source.nodes import Location, Node
from hassay.source.problems import Problem
from hassay.source.sources import Sources


def span_of(sources: Sources, problem: Problem) -> tuple[Location, Location]:
    """Its first character, and the place just past its last."""
    at, start = problem.at, problem.location
    if isinstance(at, Node):
        if (word := problem.subject) and at.text:
            file, line, column = found = sources.find(at, word, problem.is_output)
            if sources.line(file, line)[column - 1 :].lower().startswith(word.lower()):
                return found, Location(file, line, column + len(word))
        if end := max(filter(None, map(_end, _written_within(at))), default=None):
            return start, _trimmed(sources, start, end)
    line_end = start._replace(column=len(sources.line(start.file, start.line)) + 1)
    return start, _trimmed(sources, start, line_end)


def _written_within(top: Node) -> list[Node]:
    """An include or an alias brings in nodes from elsewhere."""
    nodes = (n for node in top.walk() for n in (node, *(node.keys or {}).values()))
    return [n for n in nodes if n.location.file == top.location.file and n.location >= top.location]


def _end(node: Node) -> Location | None:
    if not node.end_column:
        return None
    return Location(node.location.file, node.last_line, node.end_column)


def _trimmed(sources: Sources, start: Location, end: Location) -> Location:
    """A block of text ends where the next thing begins, which may be some blank lines on."""
    line, text = end.line, sources.line(end.file, end.line)[: end.column - 1].rstrip()
    while not text and line > start.line:
        line -= 1
        text = sources.line(end.file, line).rstrip()
    return max(start, Location(end.file, line, len(text) + 1))
