"""A to-do list keeps its items. A snapshot or a test gives only how many are open."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from homeassistant.util import dt as dt_util

from hassay.engine.stand_ins.model import Model

_OPEN, _DONE = "needs_action", "completed"
_MOST_UNNAMED = 100


@dataclass
class _Contents:
    items: dict[str, Any] = field(default_factory=dict)  # by uid
    unnamed: list[str] = field(default_factory=list)  # the uids of those that make up the count
    heard_of: set[str] = field(default_factory=set)
    count: int | None = None  # as last shown
    is_counted: bool = False  # whether anything has said how many it holds
    made: int = 0

    def open_ids(self) -> list[str]:
        return [uid for uid, item in self.items.items() if item.status == _OPEN]

    def add(self, item: Any) -> str:
        self.made += 1
        uid = f"00000000-0000-0000-0000-{self.made:012}"
        self.items[uid] = replace(item, uid=uid)
        return uid

    def add_named(self, summary: str, status: str) -> str:
        from homeassistant.components.todo import TodoItem, TodoItemStatus

        return self.add(TodoItem(summary, status=TodoItemStatus(status)))

    def resize(self, count: int) -> None:
        self.count, self.is_counted = count, True
        named_first = sorted(self.open_ids(), key=self.unnamed.__contains__)
        for uid in named_first[count:]:
            del self.items[uid]
        self.unnamed = [uid for uid in self.unnamed if uid in self.items]
        for number in range(len(named_first), min(count, _MOST_UNNAMED)):
            self.unnamed.append(self.add_named(f"Item {number + 1}", _OPEN))


class TodoList(Model):
    async_update_listeners: Any

    @property
    def _list(self) -> _Contents:
        return self.device.memory.setdefault("contents", _Contents())

    @property
    def todo_items(self) -> list[Any]:
        return list(self._list.items.values())

    def reconcile(self, before: str, given: Collection[str]) -> None:
        if self.device.state.isdecimal() and int(self.device.state) != self._list.count:
            self._list.resize(int(self.device.state))
            self.hass.loop.call_soon(self.async_update_listeners)

    def anticipate(self, action: str, data: dict[str, Any]) -> None:
        """An item that it has never heard of may be one of those whose names are not known."""
        own = self._list
        own.heard_of.update(text for item in self.todo_items for text in (item.uid, item.summary))
        named = data["item"] if action in ("update_item", "remove_item") else []
        for name in named if isinstance(named, list) else [named]:
            if name in own.heard_of:
                continue
            own.heard_of.add(name)
            if data.get("status") == _OPEN:
                own.add_named(name, _DONE)
            elif own.unnamed:
                uid = own.unnamed.pop(0)
                own.items[uid] = replace(own.items[uid], summary=name)
            elif not own.is_counted:
                own.add_named(name, _OPEN)

    async def async_create_todo_item(self, item: Any) -> None:
        with self._editing() as own:
            own.add(item)

    async def async_update_todo_item(self, item: Any) -> None:
        with self._editing() as own:
            completed = (item.completed or dt_util.utcnow()) if item.status == _DONE else None
            own.items[item.uid] = replace(item, completed=completed)
            own.unnamed = [uid for uid in own.unnamed if uid != item.uid]

    async def async_delete_todo_items(self, uids: list[str]) -> None:
        with self._editing() as own:
            own.items = {uid: item for uid, item in own.items.items() if uid not in uids}
            own.unnamed = [uid for uid in own.unnamed if uid in own.items]

    @contextmanager
    def _editing(self) -> Iterator[_Contents]:
        own = self._list
        if self.device.is_held:
            yield replace(own, items=dict(own.items))
            return
        unlisted = max(0, (own.count or 0) - len(own.open_ids()))
        yield own
        own.count = unlisted + len(own.open_ids())
        self.change(own.count)
        self.async_update_listeners()
