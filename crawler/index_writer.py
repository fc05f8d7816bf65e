"""Handing pages to the index in groups, off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

from indexer.contract import GateOutcome, IndexIntake, Submission
from settings.load import Settings

Result = TypeVar("Result")

GATHER_SECONDS = 0.03
"""How long a page waits for others to share its commit."""


class IndexWriter:
    def __init__(self, settings: Settings) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="index")
        self._stack = ExitStack()
        self._settings = settings
        self._opened: Future[IndexIntake] | None = None
        self._group: list[Submission] = []
        self._commit: asyncio.Task[list[GateOutcome]] | None = None
        self._turn = asyncio.Lock()

    def open_soon(self) -> Future[IndexIntake]:
        """Opening takes a moment, which can pass while the first pages are fetched."""
        self._opened = self._opened or self._thread.submit(self._open, self._settings)
        return self._opened

    async def add(self, submission: Submission) -> GateOutcome:
        """Returns once the index has synced the page."""
        self._commit = self._commit or asyncio.create_task(self._commit_group())
        place = len(self._group)
        self._group.append(submission)
        return (await asyncio.shield(self._commit))[place]

    async def note_vanished(self, url: str, last_seen: str | None) -> None:
        await self._call(lambda index: index.note_vanished(url, last_seen))

    async def retire_place(self, url: str) -> None:
        await self._call(lambda index: index.retire_place(url))

    def close(self) -> None:
        self._thread.shutdown()
        self._stack.close()

    async def _commit_group(self) -> list[GateOutcome]:
        await asyncio.sleep(GATHER_SECONDS)
        async with self._turn:
            group, self._group, self._commit = self._group, [], None
            return await self._call(lambda index: index.add(group))

    async def _call(self, use: Callable[[IndexIntake], Result]) -> Result:
        opened = self.open_soon()
        return await asyncio.wrap_future(self._thread.submit(lambda: use(opened.result())))

    def _open(self, settings: Settings) -> IndexIntake:
        from indexer.access.opening import open_intake

        return self._stack.enter_context(open_intake(settings))
