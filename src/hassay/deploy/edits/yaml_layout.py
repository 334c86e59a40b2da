"""Changes what a YAML file says, and leaves the lines of all else as they are."""

from __future__ import annotations

import codecs
import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise

import yaml
from yaml.composer import Composer

from hassay.base.files import MAX_FILE_BYTES
from hassay.deploy.edits import yaml_values
from hassay.deploy.edits.yaml_values import Unmergeable, Value

_EMPTY = re.compile(r"(--- +)?(\[ *\]|\{ *\})\s*")
_ALIAS = re.compile(r"(^|[\s\[{,])[&*]\w")  # or an anchor, or text that looks like either
_WIDTH = 100


class _Composer(Composer, yaml.CSafeLoader):
    """libyaml's parser, but not its composer, which deep nesting would crash."""

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)


class Document:
    def __init__(self, content: bytes) -> None:
        self.content = content
        if len(content) > MAX_FILE_BYTES:
            raise Unmergeable
        try:
            self._text = content.decode("utf-8-sig")
            node = _Composer(self._text).get_single_node()
            self.value: Value = None
            if node is not None and not node.tag.endswith(":null"):
                self.value = yaml_values.value_of(node)
        except (ValueError, KeyError, yaml.YAMLError, RecursionError):
            raise Unmergeable from None
        lines = self._text.removesuffix("\n").split("\n") if self._text else []
        self.block = Block([f"{line}\n" for line in lines], 0, node, self.value)

    def has_comments(self) -> bool:
        tokens = pairwise(yaml.scan(self._text, yaml.CSafeLoader))
        return any("#" in self._text[a.end_mark.index : b.start_mark.index] for a, b in tokens)


@dataclass(frozen=True)
class Block:
    """A whole file, a key with its value, or an item of a list."""

    lines: list[str]
    first: int  # in the file
    node: yaml.Node | None
    value: Value
    column: int = 0  # of its key or dash
    lead: tuple[str, ...] = ()  # the blank lines and comments above it
    spells_out_aliases: bool = False


@dataclass(frozen=True)
class Entries:
    head: list[str]
    blocks: list[Block]
    tail: list[str]
    column: int


def rewrite(ours: Document, wanted: Value, live: Document) -> bytes:
    """What is new is written as `live` has it."""
    if wanted == ours.value or not (wanted or ours.value):
        return ours.content
    with suppress(Unmergeable):
        return _rewritten(ours, ours.block, wanted, live)
    # What changed held an anchor, and its other uses did not change.
    return _rewritten(ours, replace(ours.block, spells_out_aliases=True), wanted, live)


def _rewritten(ours: Document, block: Block, wanted: Value, live: Document) -> bytes:
    if wanted and not ours.value:
        comments = [line for line in ours.block.lines if not _EMPTY.fullmatch(line)]
        entries: Entries | None = Entries(comments, [], [], 0)
    else:
        entries = _entries(block)
    is_list = isinstance(ours.value or wanted, list)
    wanted = wanted or ([] if is_list else {})
    if entries is None or not isinstance(wanted, list if is_list else dict):
        raise Unmergeable
    lines = _edited(entries, ours.value or type(wanted)(), wanted, live.block)
    text = "".join(lines) + ("" if wanted else f"{wanted}\n")
    content = (codecs.BOM_UTF8 if ours.content.startswith(codecs.BOM_UTF8) else b"") + text.encode()
    if Document(content).value != wanted:
        raise Unmergeable
    return content


def _edited(entries: Entries, had: Value, wanted: Value, live: Block | None) -> list[str]:
    theirs = _entries(live) if live and type(live.value) is type(wanted) else None
    if isinstance(wanted, dict):
        keys = [key for key in yaml_values.interleaved(had, wanted) if key in wanted]
        wanted = {key: wanted[key] for key in keys}
    places = _places(had, wanted)
    live_places = _places(live.value, wanted) if live and theirs else [None] * len(wanted)
    gap = ["\n"] if entries.blocks[1:] and entries.blocks[-1].lead[:1] == ("\n",) else []
    lines, passed = [*entries.head], 0
    items = wanted.items() if isinstance(wanted, dict) else ((None, item) for item in wanted)
    for (key, value), place, live_place in zip(items, places, live_places, strict=True):
        other = theirs.blocks[live_place] if theirs and live_place is not None else None
        if place is None:
            lead = _moved(list(other.lead), other.column, entries.column) if other else []
            lines += lead if "".join(lead).strip() else gap
            lines += _written(key, value, entries.column, other)
            continue
        lines += _headings(entries.blocks, range(passed, place), places)
        block, passed = entries.blocks[place], max(passed, place + 1)
        lines += [*block.lead, *_changed(block, key, value, other)]
    return lines + _headings(entries.blocks, range(passed, len(had)), places) + entries.tail


def _changed(block: Block, key: Hashable, wanted: Value, live: Block | None) -> list[str]:
    has_alias = block.spells_out_aliases and _ALIAS.search("".join(block.lines))
    if block.value == wanted and not has_alias:
        return block.lines
    inner, inner_live = (block, live) if key else (_undashed(block), live and _undashed(live))
    entries = _entries(inner) if wanted and type(wanted) is type(block.value) else None
    if entries is None:
        return _written(key, wanted, block.column, live)
    lines = _edited(entries, block.value, wanted, inner_live)
    if not key:
        number = next(n for n, line in enumerate(lines) if not _is_filler(line))
        lines[number] = _with(lines[number], block.column, "-")
    return lines


def _written(key: Hashable, value: Value, column: int, live: Block | None) -> list[str]:
    if live and live.value == value and not _ALIAS.search("".join(live.lines)):
        return _moved(live.lines, live.column, column)
    node = yaml_values.node_of({key: value} if key else [value])
    text = yaml.serialize(node, allow_unicode=True, width=_WIDTH).removesuffix("...\n")
    return _moved([f"{line}\n" for line in text.split("\n")[:-1]], 0, column)


def _headings(blocks: list[Block], passed: range, kept: list[int | None]) -> list[str]:
    """A removed entry takes the comment just above it along, but not one that stands apart."""
    lines = []
    for lead in (list(blocks[place].lead) for place in passed if place not in kept):
        while lead and lead[-1].strip():
            lead.pop()
        while lead and not lead[-1].strip():
            lead.pop()
        lines += lead
    return lines


def _places(had: Value, wanted: Value) -> list[int | None]:
    """For each entry of `wanted`, the number of the one in `had` that it is a version of."""
    if pair := [had, wanted] if isinstance(wanted, dict) else yaml_values.by_id(had, wanted):
        numbers = {key: number for number, key in enumerate(pair[0])}
        return [numbers.get(key) for key in pair[1]]
    old, new = ([yaml_values.frozen(item) for item in side] for side in (had, wanted))
    places: list[int | None] = []
    for _, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        places += range(a, b) if b - a == d - c else [None] * (d - c)
    return places


def _entries(block: Block) -> Entries | None:
    """None unless each entry has lines of its own, as in block style with no `<<` or alias."""
    node = block.node
    if not isinstance(node, yaml.CollectionNode) or node.flow_style:
        return None
    if isinstance(node, yaml.MappingNode):
        marks = [key.start_mark for key, _ in node.value]
        column, starts = marks[0].column, [mark.line - block.first for mark in marks]
        nodes, children = [child for _, child in node.value], list(block.value.values())
        if any(key.tag.endswith(":merge") for key, _ in node.value):
            return None
    else:
        column, nodes, children = node.start_mark.column, node.value, block.value
        starts = list(_dashes(block.lines, column))
    bounds = [-1, *starts, len(block.lines)]
    if len(starts) != len(nodes) or any(a >= b for a, b in pairwise(bounds)):
        return None
    if any(block.lines[start][:column].strip() for start in starts):
        return None
    blocks: list[Block] = []
    lead: list[str] = []
    for (start, after), child, value in zip(pairwise(bounds[1:]), nodes, children, strict=True):
        end = after
        while _stands_between(block.lines[end - 1], column):
            end -= 1
        lines = block.lines[start:end]
        first, spells_out = block.first + start, block.spells_out_aliases
        blocks.append(Block(lines, first, child, value, column, tuple(lead), spells_out))
        lead = block.lines[end:after]
    return Entries(block.lines[: starts[0]], blocks, lead, column)


def _dashes(lines: list[str], column: int) -> Iterator[int]:
    dash = re.compile(rf" {{{column}}}-\s")
    return (number for number, line in enumerate(lines) if dash.match(line))


def _undashed(block: Block) -> Block:
    return replace(block, lines=[_with(block.lines[0], block.column, " "), *block.lines[1:]])


def _with(line: str, column: int, character: str) -> str:
    return line[:column] + character + line[column + 1 :]


def _is_filler(line: str) -> bool:
    return line.strip()[:1] in ("", "#")


def _stands_between(line: str, column: int) -> bool:
    """What looks like a comment and is further in may be a line of a block of text."""
    return not line.strip() or (_is_filler(line) and "#" in line[: column + 1])


def _moved(lines: list[str], old: int, new: int) -> list[str]:
    margin = re.compile(rf" {{0,{old}}}")
    return [margin.sub(" " * new, line, count=1) if line != "\n" else line for line in lines]
