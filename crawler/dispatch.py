"""Takes the stored URLs that are due while there is room, until they or a budget run out."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from scrapy import Request, signals
from scrapy.crawler import Crawler

from crawler.frontier.choice import Taken, UrlChooser
from crawler.items import PageItem
from crawler.job import job_of
from crawler.jobs.budget import Budget
from crawler.outcomes import Ending, Via

READING_PER_WORKER = 6
"""Answers that may wait for each worker. More would be chosen before their rivals' links are in."""
MOST_UNSETTLED = 200
UNSETTLED_SHARE = 0.02
MOST_AT_ONCE = 8
POLL_SECONDS = 0.25
"""Longest sleep, so that other processes' changes to the frontier are soon seen."""
LEAST_SLEEP = 0.02


@dataclass(frozen=True, slots=True)
class CrawlProgress:
    fetched: int
    outcomes: Counter[str]
    url: str


class Dispatcher:
    def __init__(
        self,
        crawler: Crawler,
        chooser: UrlChooser,
        budget: Budget,
        request_for: Callable[[Taken], Request],
        show: Callable[[CrawlProgress], None],
    ) -> None:
        self._job, self._chooser, self._budget = job_of(crawler), chooser, budget
        self._run, self._request_for, self._show = self._job.run, request_for, show
        self._downloading = self._unsettled = self._spent = self._fetched = 0
        self._outcomes: Counter[str] = Counter()
        self._changed = asyncio.Event()
        # A page that is kept waits for the index, while worse pages' links spend the budget.
        share = MOST_UNSETTLED if budget.pages is None else int(budget.pages * UNSETTLED_SHARE)
        self._most_unsettled = min(max(share, MOST_AT_ONCE), MOST_UNSETTLED)
        for signal in (signals.item_scraped, signals.item_dropped):
            crawler.signals.connect(self._settled, signal)

    async def dispatch(self, send: Callable[[Request], None]) -> None:
        while not self._job.is_stopping:
            if ending := await self._step(send):
                self._run.ending = ending
                return

    def downloaded(self, request: Request) -> None:
        """The spider calls this as each answer or failure reaches it."""
        taken, turn = request.meta["taken"], request.meta["turn"]
        turn.release()
        self._downloading -= 1
        self._unsettled += not taken.is_probe
        self._spent -= not turn.pages or taken.row.via == Via.GUESS
        self._changed.set()

    def _settled(self, item: PageItem) -> None:
        self._unsettled -= 1
        self._changed.set()
        if visit := item.trail.visit:
            self._fetched += visit.fetched
            self._outcomes[visit.outcome] += 1
            self._show(CrawlProgress(self._fetched, self._outcomes, item.url))

    async def _step(self, send: Callable[[Request], None]) -> Ending | None:
        self._changed.clear()
        left = None if self._budget.pages is None else self._budget.pages - self._spent
        out_of_bytes = self._budget.bytes is not None and self._run.bytes >= self._budget.bytes
        pause, was_idle = POLL_SECONDS, not (self._downloading or self._unsettled)
        if left == 0 or out_of_bytes:
            if was_idle:
                return Ending.PAGE_BUDGET if left == 0 else Ending.BYTE_BUDGET
        elif room := min(self._room(), MOST_AT_ONCE, left or MOST_AT_ONCE):
            taken = await self._run.sql.call(self._chooser.take, room, left)
            if self._job.is_stopping:
                return None
            for one in taken:
                self._spent += 1
                self._downloading += 1
                send(self._request_for(one))
            if len(taken) == room:
                return None
            if not self._changed.is_set():
                moment = await self._run.sql.call(self._chooser.next_chance)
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
        rooms = (
            settings.crawl.connections - self._downloading + self._job.turn_queues.count,
            READING_PER_WORKER * settings.workers - self._job.in_workers,
            self._most_unsettled - self._unsettled,
        )
        return max(0, min(rooms))
