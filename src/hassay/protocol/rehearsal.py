"""One run of a rehearsal, and what came of it."""

from __future__ import annotations

from typing import Literal, TypedDict

from hassay.protocol.home import StateUpdate
from hassay.protocol.messages import Request

FaultKind = Literal["template", "undefined", "command", "value"]
WHOLE_HOME = "*"  # among names of entities: any that there is, or comes to be


class Take(TypedDict):
    """A part is named by its path, and a routine by its position."""

    routine: int | None  # the only one whose triggers are heard
    trigger: int | None  # the position of the one that is to fire
    entity: str | None  # a computed entity that is watched, or whose own steps are run
    branch: int | None  # those steps, among the routine's embedded branches
    at: str
    given: dict[str, StateUpdate]
    cues: list[Request]  # what starts the run
    at_pauses: dict[str, list[Request]]  # what happens while the run waits at each of these
    meant: dict[str, list[str]]  # the states that the logic itself names, and that are not invented
    unsure: list[str]  # entities that may be out of step with one that was given a state
    assumed: dict[str, bool]  # how conditions on unknown data are taken to come out


class Fault(TypedDict):
    """Something that went wrong, and that nothing made up explains."""

    kind: FaultKind
    node: int
    step: int | None
    routine: int | None
    message: str
    is_proven: bool  # false where it hangs on today's reading, or on an assumed condition
    # Other states of entities that it read. It counts only if it stays with each of them.
    unless: dict[str, list[str]]


class TakeResult(TypedDict):
    reached: list[tuple[int, int]]  # a routine, and a position among the parts of its `walk`
    began: bool  # the routine ran, or the entity was there
    fired: bool  # its own trigger started it
    has_assumed: bool
    faults: list[Fault]
