"""What a run has to say while it works. Library code emits events; whoever runs it shows them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """Why the run is slow or goes another way than asked. It is no part of the result."""

    text: str


@dataclass(frozen=True)
class Advance:
    """How far a long job has come, as in "stressed 12 of 40 automations"."""

    verb: str
    done: int
    total: int
    noun: str
    is_for_logs: bool = False  # so rare that it is worth showing where there is no terminal


@dataclass(frozen=True)
class Output:
    """A line of the result, from a command that gives its account as it goes."""

    text: str


Event = Notice | Advance | Output
Sink = Callable[[Event], None]

# Not a context variable, which the threads that wait on engines would not inherit.
_sinks: list[Sink] = []


def emit(event: Event) -> None:
    """Any thread may. Mask the text first. With no sink, the event is dropped."""
    for sink in _sinks[-1:]:
        sink(event)


@contextmanager
def sent_to(sink: Sink) -> Iterator[None]:
    """Gives the process's events to `sink`, in place of any outer one."""
    _sinks.append(sink)
    try:
        yield
    finally:
        _sinks.remove(sink)
