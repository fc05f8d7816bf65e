"""The loop of a crawl: take what is due while there is room, until it or a budget runs out."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from crawler.frontier.choice import Chooser, Taken
from crawler.intake import Intake
from crawler.jobs.budget import Budget
from crawler.manners.fetcher import Fetcher
from crawler.manners.turns import Turn
from crawler.outcomes import Ending, Via
from crawler.visitor import Visitor

READING_PER_WORKER = 6
"""Answers that may wait for each worker. More would be chosen before their rivals' links are in."""
MOST_UNSETTLED = 200
UNSETTLED_SHARE = 0.02
MOST_AT_ONCE = 8
POLL_SECONDS = 0.25
"""Longest sleep, so that other processes' changes to the frontier are soon seen."""
LEAST_SLEEP = 0.02
DRAIN_SECONDS = 3
"""After Ctrl-C or at the time limit, how long pages already here may take to be indexed."""


@dataclass(frozen=True, slots=True)
class Progress:
    fetched: int
    outcomes: Counter[str]
    url: str


class Dispatcher:
    def __init__(
        self,
        fetcher: Fetcher,
        intake: Intake,
        chooser: Chooser,
        budget: Budget,
        show: Callable[[Progress], None],
    ) -> None:
        self._fetcher, self._run, self._chooser = fetcher, fetcher.run, chooser
        self._budget, self._show = budget, show
        self._visitor = Visitor(fetcher, intake)
        self._visits: set[asyncio.Task[None]] = set()
        self._fetching: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._failure: BaseException | None = None
        self._spent = 0
        # A page that is kept waits for the index, while worse pages' links spend the budget.
        share = MOST_UNSETTLED if budget.pages is None else int(budget.pages * UNSETTLED_SHARE)
        self._most_unsettled = min(max(share, MOST_AT_ONCE), MOST_UNSETTLED)
        self._fetched = 0
        self._outcomes: Counter[str] = Counter()

    async def crawl(self) -> Ending:
        try:
            while (ending := await self._step()) is None:
                pass
            return ending
        finally:
            await self._wind_down()

    async def _step(self) -> Ending | None:
        self._changed.clear()
        if self._failure:
            raise self._failure
        left = None if self._budget.pages is None else self._budget.pages - self._spent
        out_of_bytes = self._budget.bytes is not None and self._run.bytes >= self._budget.bytes
        pause = POLL_SECONDS
        if left == 0 or out_of_bytes:
            if not self._visits:
                return Ending.PAGE_BUDGET if left == 0 else Ending.BYTE_BUDGET
        elif room := min(self._room(), MOST_AT_ONCE, left or MOST_AT_ONCE):
            was_idle = not self._visits
            taken = await self._run.ledger.call(self._chooser.take, room, left)
            for item in taken:
                self._start(item)
            if len(taken) == room:
                return None
            if not self._changed.is_set():
                moment = await self._run.ledger.call(self._chooser.next_chance)
                if moment is None and was_idle and not taken:
                    return Ending.FINISHED
                pause = min(max(moment - time.time(), LEAST_SLEEP), pause) if moment else pause
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(pause):
                await self._changed.wait()
        return None

    def _room(self) -> int:
        settings = self._run.settings
        # A request that sleeps for its site or its address takes nothing from the other sites.
        downloading = len(self._fetching) - self._fetcher.waiting.count
        rooms = (
            settings.crawl.connections - downloading,
            READING_PER_WORKER * settings.workers - self._visitor.reading,
            self._most_unsettled - len(self._visits) + len(self._fetching),
        )
        return max(0, min(rooms))

    def _start(self, taken: Taken) -> None:
        self._spent += 1
        task = asyncio.create_task(self._visit(taken))
        self._visits.add(task)
        self._fetching.add(task)
        task.add_done_callback(self._finished)

    async def _visit(self, taken: Taken) -> None:
        turn = Turn(self._run, self._fetcher.waiting, taken.lease)
        result = await self._visitor.fetch(taken.row, turn)
        self._fetching.discard(asyncio.current_task())
        self._spent -= not turn.pages or taken.row.via == Via.GUESS
        self._changed.set()
        visit = await self._visitor.settle(taken, result)
        self._fetched += visit.fetched
        self._outcomes[visit.outcome] += 1
        self._show(Progress(self._fetched, self._outcomes, taken.row.url))

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._visits.discard(task)
        self._fetching.discard(task)
        if not task.cancelled():
            self._failure = task.exception() or self._failure
        self._changed.set()

    async def _wind_down(self) -> None:
        """Whatever is dropped here goes back to the queue when the run ends."""
        for task in self._fetching:
            task.cancel()
        try:
            if self._visits:
                await asyncio.wait(self._visits, timeout=DRAIN_SECONDS)
        finally:
            for task in self._visits:
                task.cancel()
            await asyncio.gather(*self._visits, return_exceptions=True)
