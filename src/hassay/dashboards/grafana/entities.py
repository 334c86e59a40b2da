"""Where a Grafana dashboard names one of Home Assistant's entities.

Prometheus and the recorder's tables hold the whole id. InfluxDB has it as the measurement of an
entity with no unit, and has the part after the dot in the tag `entity_id`.
"""

import re
from collections.abc import Iterator

from hassay.source.nodes import Node

_PROSE = ("content", "description", "title")
_QUERIES = ("targets", "queries")
_QUOTE = r"""\\?['"]"""  # as the file has it


def naming(node: Node, old: str, new: str, is_alone: bool) -> Iterator[tuple[Node, str]]:
    """Texts, each with a pattern whose one matching group is the id or its last part.

    `is_alone` says that no entity of another domain shares that last part. A panel that names
    both ids is passed over: it shows the history from before the rename too.
    """
    word = old.partition(".")[2]
    if any(_names(one.text, new) for key in _QUERIES for one in node[key].walk()):
        return
    if is_alone and node["key"].text in ("entity_id", "entity_id::tag"):
        yield node["value"], rf'(?<=")({word})(?=")|(?<="/\^)({word})(?=\$/")'
    elif word in node.text:
        yield node, _in_text(old, word if is_alone else None)
    else:
        for key, child in enumerate(node.value) if node.is_list else node.items():
            yield from naming(child, old, new, is_alone) if key not in _PROSE else ()


def _names(text: str, entity_id: str) -> bool:
    """Loosely, as a regular expression may."""
    return bool(re.search(rf"(?<!\w){entity_id.partition('.')[2]}(?!\w)", text))


def _in_text(entity_id: str, word: str | None) -> str:
    # A variable lists values with commas between, and a series is called `measurement.field`.
    forms = [rf"""(?<=['",])({re.escape(entity_id)})(?={_QUOTE}|,|\.[a-z])"""]
    if word:
        tag = rf"\bentity_id(?:{_QUOTE})?\]?(?:::tag)?\s*"
        forms.append(rf"{tag}(?:[=!]?=|<>)\s*{_QUOTE}({word}){_QUOTE}")
        forms.append(rf"{tag}[=!]~\s*/\^({word})\$/")
    return "|".join(forms)
