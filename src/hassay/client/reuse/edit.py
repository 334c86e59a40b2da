"""Whether a run would go the same after an edit. Where that is not proven, it would not."""

from datetime import datetime, timedelta

from hassay.client.reuse.version import IMPORTS, MINDS_EVERY_TRIGGER, Version
from hassay.ha.domains import ENTITY_ID
from hassay.logic.triggers import (
    EventTrigger,
    NumericTrigger,
    StateTrigger,
    SunTrigger,
    TimePatternTrigger,
    TimeTrigger,
    Trigger,
)
from hassay.protocol.footprint import Footprint

_MARGIN = timedelta(seconds=2)


class Edit:
    """An automation or a script does nothing until a run of it begins.

    So two homes that differ only within some of those go alike, if none of them began a run in
    the first, and no trigger that only one of them has could have fired.
    """

    def __init__(self, old: Version, new: Version) -> None:
        self._is_confined = old.rest == new.rest
        self._has_changed_macros = old.macros != new.macros
        self._minds_every_trigger = old.minds_every_trigger or new.minds_every_trigger
        self._edited: set[int] = set()
        self._triggers: list[Trigger] = []
        for at, now in new.routines.items() if self._is_confined else ():
            if (before := old.routines[at]).form != now.form:
                self._edited.add(at)
                both = before.triggers | now.triggers
                self._triggers += [both[form] for form in before.triggers.keys() ^ now.triggers]
        # Automations with no id may share a name.
        edited = {version.routines[at].name for version in (old, new) for at in self._edited}
        self._unedited = {one.name for one in old.routines.values()} - edited

    def leaves_alone(self, footprint: Footprint, requests: str, owners: set[int]) -> bool:
        """`owners` hold the nodes that the engine's replies pointed at."""
        if not self._is_confined or (self._has_changed_macros and IMPORTS.search(requests)):
            return False
        if not self._edited:
            return True
        if footprint["has_searched"] or not self._edited.isdisjoint(owners):
            return False
        if not self._unedited.issuperset((domain, name) for domain, name in footprint["begun"]):
            return False
        if not self._triggers:
            return True
        if self._minds_every_trigger or MINDS_EVERY_TRIGGER.search(requests):
            return False
        return all(_is_silent(trigger, footprint) for trigger in self._triggers)


def _is_silent(trigger: Trigger, footprint: Footprint) -> bool:
    """A template in it is rendered as it is attached, and may raise."""
    if not footprint["times"][0] or any(node.is_template for node in trigger.node.walk()):
        return False
    start, end = map(datetime.fromisoformat, footprint["times"])
    if isinstance(trigger, StateTrigger | NumericTrigger):
        named = [name.text for name in trigger.target.entities]
        is_known = bool(named) and all(map(ENTITY_ID.fullmatch, named))
        return is_known and set(named).isdisjoint(footprint["changed"])
    if isinstance(trigger, EventTrigger):
        written = [node.text for node in trigger.option("event_type").as_list()]
        # `*` is every event.
        return all(written) and {"*", *footprint["events"]}.isdisjoint(map(str.strip, written))
    if isinstance(trigger, TimeTrigger):
        return _misses(trigger, start, end)
    return isinstance(trigger, TimePatternTrigger | SunTrigger) and start == end


def _misses(trigger: TimeTrigger, start: datetime, end: datetime) -> bool:
    if start.utcoffset() != end.utcoffset():  # the clocks changed
        return False
    start, end = start - _MARGIN, end + _MARGIN
    for moment in trigger.at:
        if moment.clock is None:
            return False
        today = datetime.combine(start.date(), moment.clock, start.tzinfo)
        if start + (today - start) % timedelta(days=1) <= end:
            return False
    return bool(trigger.at)
