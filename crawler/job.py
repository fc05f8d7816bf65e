"""The extension that makes a spider's crawl a run of Gont, and holds what its components share."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import ExitStack, asynccontextmanager
from typing import Any, Self, TypeVar

from scrapy import Spider, signals
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.utils.log import get_scrapy_root_handler
from twisted.python.failure import Failure

from base.errors import DocumentError, GontError
from base.tls import trusted_authorities
from crawler.addon import GontAddon
from crawler.browser import find_browser
from crawler.frontier.visits import Arrival
from crawler.index_writer import IndexWriter
from crawler.items import PageItem
from crawler.jobs.runs import Run, start_run
from crawler.jobs.turns import SiteTurn, TurnQueues
from crawler.manners.answers import Answer
from crawler.manners.pacing import Lease
from crawler.outcomes import Ending, FetchError, Reason, clipped
from crawler.parsing.appraisal import PolicyMissing
from crawler.parsing.pages import Page, may_need_ocr, read_page
from crawler.reports.runs import run_summary
from crawler.resolver import GuardedResolver
from documents.readers.limits import within_memory

Result = TypeVar("Result")

logger = logging.getLogger(__name__)

DRAIN_SECONDS = 3
"""After Ctrl-C or at the time limit, how long pages already here may take to be indexed."""
_WATCH_SECONDS = 0.25
_MEMORY_POLL_SECONDS = 0.05
_ENDINGS = {
    "finished": Ending.FINISHED,
    "closespider_timeout": Ending.TIME_BUDGET,
    "closespider_pagecount": Ending.PAGE_BUDGET,
    "closespider_itemcount": Ending.PAGE_BUDGET,
}


class Interrupted(FetchError, DropItem):
    """The job is stopping. A URL that was in hand goes back to the queue when the run ends."""

    def __init__(self) -> None:
        super().__init__(Reason.INTERRUPTED, "The crawl was stopped.")
        self.log_level = "DEBUG"


class CrawlJob:
    """A spider may have `open_run(settings)` to start its own kind of run."""

    def __init__(self, crawler: Crawler) -> None:
        addon = crawler.get_addon(GontAddon)
        assert addon and crawler.spider
        self._crawler, self.settings = crawler, addon.settings
        self.tls = trusted_authorities(self.settings.crawl.certificates)
        if self.settings.crawl.render_sites:
            find_browser(self.settings.crawl)
        self.resolver = GuardedResolver(self.settings.crawl)
        self.turn_queues = TurnQueues()
        self.failure: BaseException | None = None
        self.in_workers = 0
        """Pages that the workers have yet to finish."""
        self._stopped_at: float | None = None
        self._waits: dict[asyncio.Timeout, float] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._memory_turn = asyncio.Lock()
        self._stack = ExitStack()
        spider = crawler.spider
        self._is_our_spider = hasattr(spider, "open_run")
        self.run: Run = self._stack.enter_context(
            spider.open_run(self.settings)
            if hasattr(spider, "open_run")
            else start_run(self.settings, "spider", getattr(spider, "topic", None))
        )
        self.index = IndexWriter(self.settings)
        self._stack.callback(self.index.close)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if handler := get_scrapy_root_handler():
            handler.addFilter(_without_traceback)
        job = cls(crawler)
        crawler.signals.connect(job._opened, signals.spider_opened)
        crawler.signals.connect(job._spider_failed, signals.spider_error)
        crawler.signals.connect(job._pipeline_failed, signals.item_error)
        crawler.signals.connect(job._closed, signals.spider_closed)
        return job

    def new_turn(self, lease: Lease | None = None) -> SiteTurn:
        return SiteTurn(self.run, self.turn_queues, lease)

    @property
    def is_stopping(self) -> bool:
        return self._stopped_at is not None

    async def read_page(
        self, answer: Answer, arrival: Arrival | None = None, is_catalog: bool = False
    ) -> Page:
        """The one way in which any spider's answers are read."""
        limits = self.settings.reading
        ocr_seconds = limits.ocr_seconds * may_need_ocr(answer.body)
        arguments = answer, limits, arrival, is_catalog
        return await self.in_worker(read_page, *arguments, more_seconds=ocr_seconds)

    async def in_worker(
        self, task: Callable[..., Result], *args: Any, more_seconds: float = 0
    ) -> Result:
        """Raises `DocumentError` for whatever goes wrong, or one page would end every run."""
        limits = self.settings.reading
        self.in_workers += 1
        try:
            async with self.until_stopped(DRAIN_SECONDS):
                arguments = limits.max_memory_bytes, task, *args
                seconds = limits.seconds + more_seconds
                job: Future[Result] = self.run.workers.submit(
                    within_memory, *arguments, seconds=seconds
                )
                return await asyncio.wrap_future(job)
        except (DocumentError, PolicyMissing, Interrupted):
            raise
        except Exception as error:
            logger.exception("A worker failed on a page")
            raise DocumentError("unreadable", clipped(repr(error))) from None
        finally:
            self.in_workers -= 1

    @asynccontextmanager
    async def room_in_memory(self) -> AsyncIterator[None]:
        """Large bodies come into memory one at a time, once the workers have made room."""
        engine, most = self._crawler.engine, self._crawler.settings["RESPONSE_MAX_ACTIVE_SIZE"]
        async with self._memory_turn:
            while engine.response_active_size > most:
                await asyncio.sleep(_MEMORY_POLL_SECONDS)
                if not self.in_workers:
                    break
            yield

    @asynccontextmanager
    async def until_stopped(self, grace: float = 0) -> AsyncIterator[None]:
        """A wait that raises `Interrupted` this many seconds after the job was told to stop."""
        deadline = None if self._stopped_at is None else self._stopped_at + grace
        if deadline and not grace:
            raise Interrupted
        try:
            async with asyncio.timeout_at(deadline) as wait:
                self._waits[wait] = grace
                yield
        except TimeoutError:
            if wait.expired():
                raise Interrupted from None
            raise
        finally:
            del self._waits[wait]

    def stop(self, ending: Ending) -> None:
        """Close the spider within `DRAIN_SECONDS`."""
        if self._stopped_at is None:
            self.run.ending = ending
            self._interrupt_waits()
            closing = self._crawler.engine.close_spider_async(
                reason=ending, error=ending == Ending.ERROR
            )
            self._closing = asyncio.create_task(closing)

    def stop_after(self, seconds: float) -> None:
        """Counted from the start of the run."""
        left = self.run.started_at + seconds - time.time()
        timer = asyncio.get_running_loop().call_later(left, self.stop, Ending.TIME_BUDGET)
        self._stack.callback(timer.cancel)

    def fail(self, error: BaseException) -> None:
        if not isinstance(error, Interrupted):
            self.failure = self.failure or error
            self.stop(Ending.ERROR)

    def in_background(self, task: asyncio.Task[None]) -> None:
        """Its failure is the job's, and it is cancelled when the job ends."""

        def ended(_: object) -> None:
            if not task.cancelled() and (error := task.exception()):
                self.fail(error)

        self._tasks.add(task)
        task.add_done_callback(ended)

    def close(self) -> None:
        if self.failure:
            self.run.ending, self.run.note = Ending.ERROR, clipped(str(self.failure))
        self.run.workers.close()
        self._stack.close()

    def _interrupt_waits(self) -> None:
        self._stopped_at = asyncio.get_running_loop().time()
        for wait, grace in self._waits.items():
            wait.reschedule(self._stopped_at + grace)

    def _opened(self) -> None:
        beating = self.run.keep_alive(stop=lambda: self.stop(Ending.INTERRUPTED))
        self.in_background(asyncio.create_task(beating))
        self.in_background(asyncio.create_task(self._watch_engine()))

    async def _watch_engine(self) -> None:
        """Scrapy sends no signal as it begins to close, and would wait out every pause."""
        while self._crawler.engine.state is not EngineState.SPIDER_CLOSING:
            await asyncio.sleep(_WATCH_SECONDS)
        if self._stopped_at is None:
            self._interrupt_waits()

    def _spider_failed(self, failure: Failure) -> None:
        # An operator's spider goes on after an error in a callback, as is usual in Scrapy.
        if self._is_our_spider and failure.value:
            self.fail(failure.value)

    def _pipeline_failed(self, item: object, failure: Failure) -> None:
        if isinstance(item, PageItem) and failure.value:
            self.fail(failure.value)

    async def _closed(self, spider: Spider, reason: str) -> None:
        for task in self._tasks:
            task.cancel()
        await self.resolver.close()
        if self.run.ending == Ending.FINISHED:
            self.run.ending = _ENDINGS.get(reason, Ending.INTERRUPTED)
        try:
            self.close()
        except Exception as error:
            self.failure = self.failure or error
            raise
        if not self._crawler.settings.get("GONT_SETTINGS"):
            with self.run.engine.connect() as connection:
                print(run_summary(connection, self.run.id).headline)


def _without_traceback(line: logging.LogRecord) -> bool:
    """Under the `scrapy` command, our errors are shown as they are under `gont`."""
    if line.exc_info and isinstance(error := line.exc_info[1], GontError):
        line.msg, line.args, line.exc_info = error.message, (), None
    return True


def job_of(crawler: Crawler) -> CrawlJob:
    job = crawler.get_extension(CrawlJob)
    assert job
    return job


class Component:
    """A middleware or a pipeline that works for the job."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.job = crawler, job_of(crawler)
        self.run, self.settings = self.job.run, self.job.settings

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
