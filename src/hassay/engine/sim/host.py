"""Questions for the host, which alone can read the user's files. It comes to fetch them."""

import asyncio
from contextlib import suppress
from itertools import count

from hassay.protocol.sim import Answer, Question, Subject
from hassay.source.nodes import Node


class Host:
    def __init__(self) -> None:
        self._numbers = count()
        self._unfetched: list[Question] = []
        self._awaited: dict[int, asyncio.Future[Answer]] = {}
        self._asked = asyncio.Event()

    def tell(self, text: str) -> None:
        self._put("notice", text, None)

    def refuse(self, why: str) -> str:
        """Gives the words for the browser. The terminal has them too, as some dialogs show none."""
        self.tell(f"refused: {why}")
        return f"hassay sim: {why}"

    async def ask(self, subject: Subject, text: str = "", node: Node | None = None) -> Answer:
        answer = self._awaited[self._put(subject, text, node)] = asyncio.Future()
        return await answer

    async def questions(self, seconds: float) -> list[Question]:
        self._asked = asyncio.Event()  # one belongs to a loop, and a restart brings another
        if not self._unfetched:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._asked.wait(), seconds)
        fetched, self._unfetched = self._unfetched, []
        return fetched

    def answer(self, number: int, answer: Answer) -> None:
        if not (awaited := self._awaited.pop(number)).done():  # the browser may have left
            awaited.set_result(answer)

    def _put(self, subject: Subject, text: str, node: Node | None) -> int:
        number, place = next(self._numbers), node.number if node else None
        self._unfetched.append(Question(number=number, subject=subject, text=text, node=place))
        self._asked.set()
        return number
