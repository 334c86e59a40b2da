"""The runs and the faults of one take."""

from hassay.engine.home.recording.runs import Run
from hassay.logic.parts import Part
from hassay.protocol.rehearsal import Fault, FaultKind, Take
from hassay.source.nodes import Node


class Notes:
    def __init__(self, take: Take) -> None:
        self._take = take
        self.runs: list[Run] = []
        self.faults: list[Fault] = []
        self.has_assumed = False

    def add(
        self,
        kind: FaultKind,
        node: Node,
        run: Run | None,
        part: Part | None,
        message: str,
        unless: dict[str, list[str]],
        is_proven: bool = True,
    ) -> None:
        is_own = run is not None and run in self.runs
        fault = Fault(
            kind=kind,
            node=node.number,
            step=part.node.number if part and is_own else None,
            routine=run.position if run and is_own else self._take["routine"],
            message=" ".join(message.split()),
            is_proven=is_proven and not self.has_assumed,
            unless=unless,
        )
        if fault not in self.faults:
            self.faults.append(fault)
